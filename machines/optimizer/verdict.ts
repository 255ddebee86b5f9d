import type { Comparison } from './comparison.ts';
import type { AttemptOutcome, Measurement } from './ledger.ts';
import { formatMetric } from './metric.ts';
import type { ScopeState } from './source.ts';

/** What the runtime found out about an attempt. */
export interface AttemptVerdict extends AttemptOutcome {
  /** The state of the scope files that was judged. */
  candidate: ScopeState;
  measurement: Measurement;
  /** Replaces the one given at `begin`: a fleet says what it tried only afterwards. */
  hypothesis?: string;
}

/** A state of the scope files, and where its evidence is. */
export type Submission = Pick<AttemptVerdict, 'candidate'> & Pick<Measurement, 'logs' | 'patch'>;

export function conclude(
  comparison: Comparison & { samples: number },
  best: number,
  { candidate, ...evidence }: Submission,
): AttemptVerdict {
  const { decision, after, noise, samples, pairs, interval } = comparison;
  const move = `from ${formatMetric(best)} to ${formatMetric(after)}`;
  const certainty = interval
    ? `99% interval ${formatInterval(interval)}, over ${pairs.length} interleaved pairs`
    : 'exact';
  const reason = `${REASONS[decision]}: ${move} (${certainty}).`;
  return {
    metric: after,
    guard: 'pass',
    decision,
    candidate,
    measurement: { reason, noise, samples, pairs, interval, ...evidence },
  };
}

/** An attempt that never came to a comparison. */
export const rejected = (
  outcome: AttemptOutcome,
  { candidate, ...facts }: Submission & Pick<Measurement, 'reason' | 'noise' | 'samples'>,
): AttemptVerdict => ({ ...outcome, candidate, measurement: { ...facts, pairs: [], interval: null } });

export const formatInterval = (interval: readonly number[]): string => interval.map(formatMetric).join(' to ');

const REASONS = {
  kept: 'An improvement',
  reverted: 'No improvement, or less than min_delta',
  inconclusive: 'The noise hides any improvement',
} as const;
