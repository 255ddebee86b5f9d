import type { UnitResult, UnitStatus } from '../../machines/round/result.ts';
import type { Entry, RoundSpec } from '../../machines/round/spec.ts';
import type { EffectScope } from '../host/effects.ts';
import type { AgentCall, AgentResult } from '../ports/agents.ts';

export type Answer = Extract<AgentResult, { status: 'answered' }>;

export interface Seating extends Pick<AgentCall, 'cwd' | 'outputFolder' | 'confinement' | 'schema'> {
  /** The value of `CAMPAIGN_CANDIDATE_PATH`. */
  candidatePath: string;
  /** Where a test command that the unit runs itself may write its report. */
  junitPath?: string;
}

export interface Frozen {
  entry: Entry;
  /** Changed paths that were left out. */
  dropped?: string[];
}

export type Score = Pick<UnitResult, 'status' | 'reason' | 'tally'>;

/** What a candidate is in one kind of round, and how it is checked. Each method may run again after a restart. */
export interface Contest<Task> {
  /** The one prompt that every unit gets. */
  prompt(spec: RoundSpec<Task>, scope: EffectScope): Promise<string | Uint8Array>;
  /** A clean place for one unit to work. */
  seat(spec: RoundSpec<Task>, unit: string, scope: EffectScope): Promise<Seating>;
  /** Whether an answer is so malformed that the unit is asked once more. */
  isMalformed?(spec: RoundSpec<Task>, answer: Answer): boolean;
  freeze(spec: RoundSpec<Task>, unit: string, answer: Answer): Promise<Frozen>;
  /** Called once the unit's entry is safely stored. */
  release?(spec: RoundSpec<Task>, unit: string): void;
  check(spec: RoundSpec<Task>, unit: string, candidate: string, scope: EffectScope): Promise<Score>;
  /** The last word on the ranking. No unit is running by then. */
  close?(spec: RoundSpec<Task>, ranking: UnitResult[], scope: EffectScope): Promise<UnitResult[]>;
}

export const failed = (failure: UnitStatus, reason: string): Frozen => ({ entry: { failure, reason } });
