import type { RoundClock } from '../arbiter/machine.ts';
import type { Dismissal } from '../proving/dismissals.ts';
import type { Finding } from '../proving/findings.ts';
import type { StepInput } from '../proving/setup.ts';
import type { Candidate, GateResult, Work } from '../proving/work.ts';
import type { SquadOutcome } from '../supervisor/progress.ts';
import type { Choices, Grant } from './choices.ts';
import type { Barrier, CommanderContext, Head, PhaseFacts, PlanFacts } from './context.ts';
import type { Finalist } from './wave.ts';

export type CommanderEvent =
  | { type: 'AUTHORIZE'; choices: Choices }
  | { type: 'RESUME' }
  | Dismissal
  /** A queued squad cannot have stalled, so `stalled` spares it. */
  | { type: 'CULL'; lineage: string; reason: string; stalled?: true }
  | { type: 'xstate.done.actor.squad.*'; output: SquadOutcome };

export interface PhaseInput {
  planRef: string;
  head: Head;
  /** The phase that opens next. */
  index: number;
  dismissed?: Finding[];
  proven?: Finding[];
}

export interface OpenedPhase {
  phase: PhaseFacts;
  /** Earlier phases have already turned its fitness green, so there is nothing to commission. */
  isAlreadyMet: boolean;
  fitsWindow: boolean;
}

export type ReplayInput = PhaseInput & Required<Pick<CommanderContext, 'replay'>>;

export interface OpenedReplay {
  phase: PhaseFacts;
  /** The checkpoint, merged into the head. */
  tree: string;
  hasConflicts: boolean;
}

export type HarnessInput = StepInput & { candidates: Candidate[]; reviewRound: string };
export type HarnessChoice = { contractRef: string } | { objectionsRef: string };

export type FinalistsInput = StepInput & { finalists: Finalist[] };

export type CrossCheckInput = FinalistsInput & { proven: Finding[] };

/** The finalists that still stand. With none, `salvage` is what a repair starts from. */
export interface Screening {
  finalists: Finalist[];
  salvage: Work | null;
}

export interface Choice {
  winner: Finalist;
  /** Instructions for a synthesis, when no finalist is good enough. */
  synthesisRef: string | null;
  wantsAdvisors: boolean;
}

export interface CheckpointInput extends StepInput {
  parent: Head;
  gate: GateResult;
  grants: Grant[];
  /** These two are for the message. */
  champion?: Candidate | null;
  findings?: Finding[];
}

export type KeptPhases = Record<string, string>;
export type KeepingInput = PhaseInput & { leftRef?: string; kept: KeptPhases };
export type RescoringInput = { keptRef: string; barrier: Barrier; headTree: string; clock: RoundClock };
export type Rescored = { barrier: Barrier; next: 'harness' | 'wave' | 'proving' };

export type RevisionInput = PhaseInput & { reportRefs: string[] };
export type Revision = { plan: PlanFacts; hasNewCommands: boolean };
