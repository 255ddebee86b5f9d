import type { SolPassClock, Spend } from '../../machines/commander/budget.ts';
import type { Choices } from '../../machines/commander/choices.ts';
import type { Project } from '../../machines/commander/plan.ts';
import type { Models } from '../../machines/round/roster.ts';
import type { SequelRequest } from './sequels.ts';

/** What the user asked for, remembered across restarts. */
export interface Settings {
  /** Tells this campaign's evidence from that of an earlier one that was refused in the same folder. */
  id: string;
  repo: string;
  gitFolder: string;
  base: string;
  /** The branch that was checked out at the start, and its commit then. */
  start?: { branch: string; commit: string };
  /** A commit in which a rebase found all of the work at `head`, as after a squash merge. */
  merged?: { commit: string; head: string };
  /** After a rebase: what stands for `id` in all that is kept of the base, and the branch that checkpoints go to. */
  baseId?: string;
  branch?: string;
  /** Where `base` is a commit of the user's uncommitted work: their HEAD, which is its parent. */
  changesOn?: string;
  /** Its plan was made by `fix`. */
  isFix?: true;
  /** The user named no suite, so one that cannot run is no fault of theirs. */
  isSuiteProposed?: boolean;
  /** The record of the user's plan, or of their mission. */
  source: { kind: 'plan' | 'mission'; ref: string };
  project: Project;
  edition?: Edition;
  /** Folders that confined jobs must not see, beside the checkout and the state. */
  hidden: string[];
  solPassClock: SolPassClock;
  /** What the plan's keys stood for where the user left them out. */
  planDefaults: object;
  models: Models;
  choices: Choices;
}

/** The latest edit of the plan. */
export interface Edition {
  /** Test runs are remembered under it, so that none from before the edit counts. */
  id: string;
  /** The record of the plan as the user gave it, and what its keys stood for. */
  planRef: string;
  planDefaults: object;
  /** The edit that last changed what is copied from the checkout, or is hidden in it. */
  origin?: string;
}

/** Stored with every snapshot. */
export interface CampaignExtras {
  /** The part of the spent tokens that bought no work. */
  probeTokens?: number;
  kind: 'campaign';
  settings: Settings;
  spend: Spend;
  /** Its last run ended in a refusal, so the next one looks at the repository afresh. */
  wasRefused: boolean;
  /** The worst case of the first plan, which bounds the calls unless the user gave a total. */
  defaultCalls: number | null;
  /** The sandbox in which the gate was last found green. */
  provenSandbox?: string;
  /** The latest revision or rebase, and the record of what it started from. */
  sequel?: { request: SequelRequest; fromRef: string };
}
