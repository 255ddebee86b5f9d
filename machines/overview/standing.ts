import type { UnitResult } from '../round/result.ts';
import type { Tally } from '../round/tally.ts';

/** Whether it counts tests. An exit code alone is stored as one test, which would mislead a reader. */
export const isCounted = (tally: Tally | null): tally is Tally => tally !== null && tally.format !== 'exit';

/** How a candidate did under its phase's tests, such as `passes 2 of 3 tests`. */
export function standingText({ status, tally, wasCut }: Pick<UnitResult, 'status' | 'tally' | 'wasCut'>): string {
  const metric = tally?.metric == null ? '' : ` with metric ${tally.metric}`;
  const count = isCounted(tally) && `passes ${tally.passed} of ${tally.total} test${tally.total === 1 ? '' : 's'}`;
  if (status === 'GREEN') return `${count || 'passes the test command'}${metric}`;
  if (status === 'BUILD_FAIL') return 'does not build';
  if (status === 'TIMEOUT') return 'makes the tests time out';
  if (!tally || tally.passed < tally.total) return `${count || 'fails the test command'}${metric}`;
  const doubt = wasCut ? 'cut short' : 'written for another objective';
  return `${count || 'passes the test command'}${metric}, but was ${status === 'UNFINISHED' ? doubt : 'not accepted'}`;
}
