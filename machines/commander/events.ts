import type { ErrorCode } from '../errors.ts';
import type { Settlement } from '../proving/setup.ts';
import type { RoundEvent } from '../round/events.ts';
import type { Place } from '../round/result.ts';
import type { CallCost, Spending } from '../round/spend.ts';
import type { Tally } from '../round/tally.ts';
import type { SquadStatus } from '../supervisor/progress.ts';
import type { StepEvent } from '../supervisor/steps.ts';
import type { Grant } from './choices.ts';
import type { LongJobEvent } from './long-jobs.ts';

export type CampaignStatus =
  | 'complete'
  | 'not-achieved'
  | 'awaiting-approval'
  | 'pending-checkpoint'
  | 'window-spent'
  | 'deferred'
  | 'paused'
  | 'stopped'
  | 'detached'
  | 'refused'
  | 'failed';

/** What the user does to go on: only resume, first mend the backend, or resume with a yes, a grant or a higher limit. */
export type NextStep =
  'resume' | 'mend-backend' | 'approve' | 'allow-commit' | 'unpause' | `raise-${'calls' | 'tokens' | 'generations'}`;

export interface PhaseOutline {
  id: string;
  objective: string;
  lineages: string[];
}

export interface WorstCase {
  calls: number;
  /** The calls of a campaign in which nothing needs repair. */
  cleanCalls: number;
  hours: number;
  diskBytes: number;
}

/** The branch that a campaign started from, and the commit that it has moved to. */
export interface MovedBase {
  branch: string;
  commit: string;
}

/** `phase` is null for the final checkpoint. */
export interface Checkpoint {
  phase: string | null;
  commit: string;
  branch: string;
  tag: string | null;
  tally: Tally | null;
  patch: string;
  /** The commit's message, unless no commit was needed. */
  message?: string;
}

/** Paths in events (`log`, `patch`, `report`) are relative to the state folder. */
export type CampaignEvent =
  | RoundEvent
  | LongJobEvent
  /** One attempt of a unit, a judge or a probe is over. `call` is its evidence folder. */
  | ({ type: 'call.ended'; call: string; startedAt: number } & CallCost)
  | {
      type: 'campaign.started';
      /** The stored format of this event, and of those that follow it. */
      version: number;
      resumed: boolean;
      repo: string;
      state: string;
      base: string;
      grants: Grant[];
      sandbox: boolean;
    }
  /** Sent again whenever the unstarted rest of the plan changes. */
  | {
      type: 'campaign.planned';
      name: string;
      mission: string;
      phases: PhaseOutline[];
      commands: string[];
      worstCase: WorstCase;
    }
  /** `edit` lists what an edited plan changed. */
  | { type: 'campaign.noted'; place?: Place; message: string; edit?: string[] }
  | { type: 'campaign.finalizing' }
  | {
      type: 'campaign.ended';
      status: CampaignStatus;
      message: string;
      state: string | null;
      code?: ErrorCode;
      nextStep?: NextStep;
      baseMoved?: MovedBase;
      spend?: Spending;
    }
  /** A finished campaign goes on. `checkpoints` are those that it keeps: a rebase makes each again. */
  | {
      type: 'campaign.continued';
      by: 'revision' | 'rebase';
      /** The phase that a revision adds. */
      phase?: string;
      /** The revision or rebase before it was not finished, and nothing of that is kept. */
      givesUp?: true;
      branch: string;
      checkpoints: (Checkpoint & { time: number })[];
    }
  /** A rebase takes up `commit`. With no phase it is the final checkpoint, or the user's own work under the first. */
  | { type: 'replay.started'; phase: string | null; commit: string; conflicts: string[]; isEmpty: boolean }
  | { type: 'phase.started'; phase: string; input: string }
  | { type: 'wave.started'; phase: string; lineages: string[] }
  | { type: 'squad.started'; place: Place }
  | StepEvent
  | { type: 'squad.ended'; place: Place; status: SquadStatus; reason: string; report: string | null }
  /** An SL (with a lineage) or the CMDR was asked something. */
  | { type: 'decision.made'; place: Place; question: string; tokens: number }
  /** An SL chose its champion, or the CMDR (no lineage in `place`) the phase's winner. `from` is a unit or a lineage. */
  | {
      type: 'winner.chosen';
      place: Place;
      from: string;
      candidate: string;
      reason: string;
      override: boolean;
      patch: string;
    }
  /** Probes that the finalists, or the leading repairs, answer differently. A null output is a failure. */
  | {
      type: 'candidates.differed';
      place: Place;
      table: { probe: string; sides: { units: string[]; output: string | null; isAsked: boolean }[] }[];
    }
  | { type: 'finalist.disqualified'; phase: string; lineage: string; reason: string }
  | {
      type: 'gate.ran';
      place: Place;
      purpose: 'baseline' | 'local' | 'retest' | 'phase' | 'final';
      green: boolean;
      tally: Tally | null;
      reason: string;
      log: string;
    }
  | {
      type: 'finding.raised';
      place: Place;
      finding: string;
      title: string;
      detail: string;
      path: string;
      line: number;
      reproducer: string | null;
    }
  | Settlement
  /** The user's own guidance, numbered from 1. `campaign.noted` is the runtime's. */
  | { type: 'note.added'; number: number; text: string }
  | { type: 'arm.settled'; arm: string; grade: string; decision: string; generation: number; reason: string }
  | ({ type: 'checkpoint.created' } & Checkpoint)
  | { type: 'checkpoint.pushed'; remote: string };
