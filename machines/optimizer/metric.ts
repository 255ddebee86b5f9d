import type { OptimizeConfig } from './config.ts';

export type Objective = Pick<OptimizeConfig, 'metric_direction' | 'min_delta'>;

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

/** A finite decimal number, and nothing else: `Number` alone would read an empty line as zero. */
export function parseMetric(text: string): number | undefined {
  const value = DECIMAL.test(text.trim()) ? Number(text) : Number.NaN;
  return Number.isFinite(value) ? value : undefined;
}

/** Positive when `after` is better. */
export const gain = (objective: Objective, before: number, after: number): number =>
  objective.metric_direction === 'higher' ? after - before : before - after;

export function isImprovement(objective: Objective, before: number, after: number): boolean {
  const gained = gain(objective, before, after);
  // From 0.2 to 0.3 meets a min_delta of 0.1, though the subtraction gives 0.09999999999999998.
  const rounding = Number.EPSILON * Math.max(Math.abs(before), Math.abs(after));
  return gained > 0 && gained + rounding >= objective.min_delta;
}

/** For people to read. Files keep every digit. */
export const formatMetric = (value: number): string =>
  String(Number.isInteger(value) ? value : Number(value.toPrecision(6)));
