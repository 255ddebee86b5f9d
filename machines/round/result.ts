import { formatTally, type Tally, type Verdict } from './tally.ts';

export type RoundKind = 'recon' | 'harness' | 'generate' | 'judge' | 'integrate' | 'repair' | 'refute' | 'advise';

/** Where a round belongs. The commander's own rounds have no lineage, and its final ones no phase. */
export interface Place {
  phase?: string;
  lineage?: string;
  generation: number;
}

export type UnitStatus =
  | Verdict['status']
  | 'CULLED'
  /** It passes, but the round timeout cut it, so it cannot win. */
  | 'UNFINISHED'
  | 'NO_OUTPUT'
  | 'PLACEHOLDER'
  | 'PROTECTED'
  | 'INCOMPLETE'
  | 'TOO_LARGE'
  | 'IMPOSSIBLE'
  | 'MALFORMED'
  | 'LIMITED'
  | 'VOID';

export interface UnitResult {
  unit: string;
  status: UnitStatus;
  reason: string;
  tally: Tally | null;
  /** The hash of what the unit produced: a Git tree for code, a SHA-256 for a file or a review. */
  candidate: string | null;
  /** Lines added and removed, or the length of a single file. */
  lines: number;
  /** Where it passes its fitness and fails the gate, how many of the gate's tests it passed. */
  gatePassed?: number;
  /** Where it fails the gate at the reproducer of a repaired finding, that finding. */
  barredBy?: string;
  /** It fails a test, but meets a finding that its round was to repair. */
  isNearMiss?: true;
  /** How many reproducers it passes, of findings that were set aside. */
  lateFixes?: number;
  /** Where it passes all but some findings, those. */
  unmet?: string[];
  /** Changed paths that are no part of the candidate, if there are any. */
  dropped?: string[];
  /** The candidate is what the unit had at the round timeout. */
  wasCut?: true;
}

/** Work that the timeout cut is scored only to find the best start for a repair. */
export function asCut(result: UnitResult): UnitResult {
  const passes = result.status === 'GREEN';
  const reason = `The round timeout cut it short. ${passes ? 'What it left passes, but cannot win.' : result.reason}`;
  return { ...result, status: passes ? 'UNFINISHED' : result.status, reason: reason.trim(), wasCut: true };
}

/** A tally is shown only where it tells the truth: a full one must mean green. */
export function outcomeOf({ status, tally }: Pick<UnitResult, 'status' | 'tally'>): string {
  const isHonest = status === 'GREEN' || (status === 'RED' && tally !== null && tally.passed < tally.total);
  return tally && isHonest ? formatTally(tally) : status;
}

export const resultRow = (result: UnitResult): string =>
  `${result.unit}\t${outcomeOf(result)}\tmetric=${result.tally?.metric ?? 'NA'}\t${result.lines}L\n`;
