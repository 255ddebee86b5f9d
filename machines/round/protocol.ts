import type { ArbiterSignal, SolPass } from '../arbiter/machine.ts';
import type { UnitResult } from './result.ts';
import type { Entry, FrozenWork, RoundSpec } from './spec.ts';

export interface UnitInput<Task = unknown> {
  spec: RoundSpec<Task>;
  unit: string;
  /** Given once the deadline has passed: start nothing, end the unit, and hand in only what had finished. */
  cut?: true;
  /** With `cut`: no Sol has passed, so what the unit leaves may be the best start for a repair. */
  keepsWork?: boolean;
}

export interface ScoreInput<Task = unknown> {
  spec: RoundSpec<Task>;
  unit: string;
  entry: Entry;
  dropped?: string[];
}

export interface SignalInput<Task = unknown> {
  spec: RoundSpec<Task>;
  pass: SolPass | null;
  warnedAt: number | null;
}

export interface CloseInput<Task = unknown> extends SignalInput<Task> {
  ranking: UnitResult[];
}

export type UnitState = 'launching' | 'held' | 'running' | 'scoring' | 'scored';

export type UnitReport =
  | { type: 'UNIT_MOVED'; unit: string; state: 'launching' | 'held' | 'running'; at: number }
  /** `entry` is null for a unit that was ended before it finished. `at` is when it finished. */
  | {
      type: 'UNIT_RETURNED';
      unit: string;
      entry: Entry | null;
      /** The work of a unit that did not finish. */
      left?: FrozenWork;
      at: number;
      tokens: number;
      contextTokens: number;
      dropped: string[];
    };

export type ScoreReport = { type: 'UNIT_SCORED'; result: UnitResult; at: number };

export type RoundMachineEvent = UnitReport | ScoreReport | ArbiterSignal;
