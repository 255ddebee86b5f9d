import type { RoundClock } from '../arbiter/machine.ts';
import type { Place, RoundKind, UnitResult, UnitStatus } from './result.ts';
import type { RosterName } from './roster.ts';

/** All that makes one round differ from another. */
export interface RoundSpec<Task = unknown> {
  /** Unique and stable. It is also the round's evidence folder, relative to the state folder. */
  key: string;
  kind: RoundKind;
  place: Place;
  roster: RosterName;
  clock: RoundClock;
  medianRule: boolean;
  /** Plain data from which the actors make the prompt, freeze a candidate and check it. */
  task: Task;
}

export interface FrozenWork {
  candidate: string;
  lines: number;
}

/** What a unit handed in: a frozen candidate, or the reason why there is none. `left` is work that the timeout cut. */
export type Entry = FrozenWork | { failure: UnitStatus; reason: string; left?: FrozenWork };

export type SpentBudget = 'window' | 'calls' | 'tokens';

export interface RoundOutcome {
  key: string;
  kind: RoundKind;
  /** Set when the budget did not allow the round. No unit was called. */
  refusedBy: SpentBudget | null;
  /** Best first. */
  ranking: UnitResult[];
  /** Units that passed 200k tokens. */
  oversized: string[];
  /** Time lost to usage limits and overloads. */
  waitedMs: number;
  at: number;
}
