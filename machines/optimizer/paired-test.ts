import { mean, sampleStandardDeviation } from 'simple-statistics';
import { gain, isImprovement, type Objective } from './metric.ts';

/**
 * The numbers of pairs at which the samples are judged, each with Student's t at one-sided 0.5%.
 * Six looks keep a change that does nothing at most 3% of the time.
 */
export const LOOKS = [
  { pairs: 4, t: 5.841 },
  { pairs: 6, t: 4.032 },
  { pairs: 8, t: 3.499 },
  { pairs: 12, t: 3.106 },
  { pairs: 16, t: 2.947 },
  { pairs: 20, t: 2.861 },
] as const;

export interface Pair {
  baseline: number;
  candidate: number;
}

export interface Estimate {
  /** The ledger's best metric, moved by the effect that the pairs show. A machine that drifts moves both sides of a pair. */
  after: number;
  /** The 99% confidence interval of `after`. */
  interval: [number, number];
}

export function estimate(best: number, pairs: readonly Pair[], t: number): Estimate {
  // Timings scale with the machine's load, and their ratios have thinner tails than their differences.
  const isRatio = best > 0 && pairs.every(({ baseline, candidate }) => baseline > 0 && candidate > 0);
  const effects = pairs.map(({ baseline, candidate }) =>
    isRatio ? Math.log(candidate / baseline) : candidate - baseline,
  );
  const apply = (effect: number): number => (isRatio ? best * Math.exp(effect) : best + effect);
  const effect = mean(effects);
  const margin = (t * sampleStandardDeviation(effects)) / Math.sqrt(effects.length);
  return { after: apply(effect), interval: [apply(effect - margin), apply(effect + margin)] };
}

/** `undefined` asks for more pairs. */
export function judge(
  objective: Objective,
  best: number,
  { after, interval }: Estimate,
): 'kept' | 'reverted' | 'inconclusive' | undefined {
  if (interval.every((end) => gain(objective, best, end) > 0) && isImprovement(objective, best, after)) return 'kept';
  if (!interval.some((end) => isImprovement(objective, best, end))) return 'reverted';
  // A change that is behind after four pairs is rarely worth sixteen more.
  return gain(objective, best, after) > 0 ? undefined : 'inconclusive';
}
