import type { SolPassClock, Spend } from '../../machines/commander/budget.ts';
import type { Grant } from '../../machines/commander/choices.ts';
import type { Limits, Project } from '../../machines/commander/plan.ts';

/** The budgets that the user can change at `resume`. */
export type Budgets = Partial<Pick<Limits, 'calls' | 'tokens' | 'generations' | 'window' | 'windowCalls'>>;

/** What the user asked for, remembered across restarts. */
export interface Settings {
  /** Tells this campaign's evidence from that of an earlier one that was refused in the same folder. */
  id: string;
  repo: string;
  gitFolder: string;
  base: string;
  /** The record of the user's plan, or of their mission. */
  source: { kind: 'plan' | 'mission'; ref: string };
  project: Project;
  /** Folders that confined jobs must not see, beside the checkout and the state. */
  hidden: string[];
  sandbox: boolean;
  units: 'claudex' | 'codex';
  commander: 'opus' | 'fable';
  grants: Grant[];
  approvesPlans: boolean;
  budgets: Budgets;
  solPassClock: SolPassClock;
}

/** Stored with every snapshot. */
export interface CampaignExtras {
  kind: 'campaign';
  settings: Settings;
  spend: Spend;
  /** Its last run ended in a refusal, so the next one looks at the repository afresh. */
  wasRefused: boolean;
  /** The worst case of the first plan, which bounds the calls unless the user gave a total. */
  defaultCalls: number | null;
}
