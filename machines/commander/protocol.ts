import type { Grant } from '../events.ts';
import type { Cost, Errand } from '../supervisor/context.ts';
import type { SquadOutcome } from '../supervisor/progress.ts';
import type { Candidate, Finding, GateResult, Work } from '../supervisor/work.ts';
import type { Authority, Head, PhaseFacts, PlanFacts } from './context.ts';
import type { Contender } from './wave.ts';

export type CommanderEvent =
  | { type: 'AUTHORIZE'; authority: Partial<Authority> }
  | { type: 'RESUME' }
  /** A queued squad cannot have stalled, so `stalled` spares it. */
  | { type: 'CULL'; lineage: string; reason: string; stalled?: true }
  | { type: 'xstate.done.actor.squad.*'; output: SquadOutcome };

export interface PlanErrand {
  planRef: string;
  head: Head;
  /** The phase that opens next. */
  index: number;
}

export interface OpenedPhase {
  phase: PhaseFacts;
  /** Earlier phases have already turned its fitness green, so there is nothing to commission. */
  isAlreadyMet: boolean;
  fitsWindow: boolean;
}

export type HarnessErrand = Errand & { candidates: Candidate[]; reviewRound: string };
export type HarnessChoice = { contractRef: string } | { objectionsRef: string };

export type ContenderErrand = Errand & { contenders: Contender[] };

export type CrossCheckErrand = ContenderErrand & { proven: Finding[] };

/** The finalists that still stand. With none, `salvage` is what a repair starts from. */
export interface Screening {
  contenders: Contender[];
  salvage: Work | null;
}

export interface Choice extends Cost {
  winner: Contender;
  /** Instructions for a synthesis, when no finalist is good enough. */
  synthesisRef: string | null;
  wantsAdvisors: boolean;
}

export interface CheckpointErrand extends Errand {
  parent: Head;
  gate: GateResult;
  grants: Grant[];
}

export type RevisionErrand = PlanErrand & { reportRefs: string[] };
export type Revision = { plan: PlanFacts; hasNewCommands: boolean };
