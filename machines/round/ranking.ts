import type { UnitResult, UnitStatus } from './result.ts';
import type { Expectation, TallyFormat } from './tally.ts';

// An honest failure is a better start for a repair than a run that skipped its tests.
const STANDING: Partial<Record<UnitStatus, number>> = {
  GREEN: 5,
  UNFINISHED: 4,
  RED: 3,
  BUILD_FAIL: 2,
  CRASH: 1,
  TIMEOUT: 1,
};

type Ranked = Pick<UnitResult, 'status' | 'tally' | 'gatePassed'>;

export const isGreen = (result: Pick<UnitResult, 'status'>): boolean => result.status === 'GREEN';

const passes = (result: UnitResult): boolean => isGreen(result) || result.status === 'UNFINISHED';

/** With no exact total to check, a green total below the round's median does not count. */
export const needsMedianRule = ({ exact }: Expectation): boolean => exact === undefined;

/** Best first: green, then more tests passed, then the higher metric, then finished work, then fewer lines. */
export function rankResults(results: UnitResult[], medianRule: boolean): UnitResult[] {
  return (medianRule ? demoteShortTotals(demoteUncounted(results)) : results).toSorted(
    (a, b) =>
      compareFitness(a, b) ||
      Number(a.wasCut ?? false) - Number(b.wasCut ?? false) ||
      a.lines - b.lines ||
      Number(a.unit) - Number(b.unit),
  );
}

/** `barredBy` says that nothing else is known against a result, so its total has to count as a green one's would. */
export function withBarsChecked(results: UnitResult[], medianRule: boolean): UnitResult[] {
  const unbarred = results.map((result): UnitResult => (result.barredBy ? { ...result, status: 'GREEN' } : result));
  const counting = rankResults(unbarred, medianRule)
    .filter(isGreen)
    .map(({ unit }) => unit);
  return results.map((result) =>
    result.barredBy && !counting.includes(result.unit) ? { ...result, barredBy: undefined } : result,
  );
}

/** Negative when `a` is the fitter. */
export function compareFitness(a: Ranked, b: Ranked): number {
  const higher = (measure: (result: Ranked) => number): number =>
    Number(measure(b) > measure(a)) - Number(measure(b) < measure(a));
  return (
    higher((result) => STANDING[result.status] ?? 0) ||
    higher((result) => result.tally?.passed ?? -1) ||
    higher((result) => result.gatePassed ?? 0) ||
    higher((result) => result.tally?.metric ?? Number.NEGATIVE_INFINITY)
  );
}

/** How these runs counted their tests, if any did more than exit. */
export const countedFormat = (results: Pick<UnitResult, 'tally'>[]): TallyFormat | undefined =>
  results.find(({ tally }) => tally && tally.format !== 'exit')?.tally?.format;

export const UNCOUNTED =
  'It gave only an exit code, where other runs counted their tests. Nothing may end the test process early.';

const demoteUncounted = (results: UnitResult[]): UnitResult[] =>
  results.map((result) =>
    passes(result) && result.tally?.format === 'exit' && countedFormat(results)
      ? { ...result, status: 'NO_TALLY', tally: null, reason: UNCOUNTED }
      : result,
  );

function demoteShortTotals(results: UnitResult[]): UnitResult[] {
  // Work that cannot win has no say in what does.
  const finished = results.filter(({ wasCut }) => !wasCut);
  // A red total is only a lower bound, so it may raise the median but never lower it.
  const least = Math.max(medianTotal(finished), medianTotal(finished.filter(isGreen)));
  return results.map((result) =>
    passes(result) && result.tally && result.tally.total < least
      ? {
          ...result,
          status: 'WRONG_TOTAL',
          reason: `It ran ${result.tally.total} tests, and the round's median is ${least}.`,
        }
      : result,
  );
}

function medianTotal(results: UnitResult[]): number {
  const totals = results.flatMap(({ tally }) => (tally ? [tally.total] : [])).sort((a, b) => a - b);
  return ((totals[(totals.length - 1) >> 1] ?? 0) + (totals[totals.length >> 1] ?? 0)) / 2;
}
