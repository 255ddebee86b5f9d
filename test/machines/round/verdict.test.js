import { expect, test } from 'vitest';
import { judgeReading } from '../../../machines/round/verdict.ts';

const reading = (passed, total, more = {}) => ({
  exitCode: passed === total ? 0 : 1,
  tally: { passed, total, metric: null, format: 'tap', ...more },
});

test.each([
  ['the exact total', reading(3, 3), { exact: 3, atLeast: 9 }, 'GREEN', /^$/],
  ['too few tests', reading(2, 2), { exact: 3 }, 'WRONG_TOTAL', /total is 2 and must be exactly 3\. Skipped/],
  ['too many tests', reading(4, 4), { exact: 3 }, 'WRONG_TOTAL', /Add no tests/],
  ['fewer than the least', reading(2, 2), { atLeast: 3 }, 'WRONG_TOTAL', /at least 3/],
  ['more than the least', reading(4, 4), { atLeast: 3 }, 'GREEN', /^$/],
  ['an exit code for three tests', reading(1, 1, { format: 'exit' }), { exact: 3 }, 'WRONG_TOTAL', /only an exit code/],
  ['an exit code for one test', reading(1, 1, { format: 'exit' }), { exact: 1 }, 'GREEN', /^$/],
  ['failures, whatever was expected', reading(1, 3), { exact: 5, format: 'junit' }, 'RED', /2 of 3 tests failed/],
  ['an equal metric', reading(3, 3, { metric: 0 }), { metricAbove: 0 }, 'RED', /is 0 and must be above 0/],
  ['no metric', reading(3, 3), { metricAbove: -1 }, 'RED', /missing/],
  ['a better metric', reading(3, 3, { metric: -2 }), { metricAbove: -50 }, 'GREEN', /^$/],
])('a run with %s keeps its tally', (_, given, expectation, status, reason) => {
  expect(judgeReading(given, expectation)).toEqual({
    status,
    tally: given.tally,
    reason: expect.stringMatching(reason),
  });
});

test.each([
  ['another format', reading(3, 3, { format: 'fitness' }), 'NO_TALLY', /report by TAP, but .* a FITNESS line/],
  ['a failing exit code', { ...reading(3, 3), exitCode: 1 }, 'CRASH', /pass=3\/3 but exited with 1/],
  ['a fault', { ...reading(3, 3), fault: { status: 'TIMEOUT', reason: 'Late.' } }, 'TIMEOUT', /Late/],
  ['no result', { exitCode: 0, tally: null }, 'NO_TALLY', /no result/],
])('a run with %s is not believed', (_, given, status, reason) => {
  expect(judgeReading(given, { format: 'tap' })).toMatchObject({
    status,
    tally: null,
    reason: expect.stringMatching(reason),
  });
});

const named = (passed, failed = []) => ({
  ...reading(passed.length, passed.length + failed.length),
  names: { passed, failed },
});

test.each([
  ['every name and a new one', named(['a', 'b', 'c']), ['a', 'b'], 'GREEN', /^$/],
  ['a test that now has subtests', named(['a > one', 'b']), ['a', 'b'], 'GREEN', /^$/],
  ['a test replaced', named(['a', 'c']), ['a', 'b'], 'WRONG_TOTAL', /but "b" did not run/],
  ['no names', reading(5, 5), [...'abcde'], 'WRONG_TOTAL', /"a", "b", "c" and 2 more did not run/],
  ['a failure', named(['a'], ['b']), ['a', 'b', 'c'], 'RED', /1 of 2 tests failed/],
])('a run with %s is judged by name, and keeps its names', (_, given, names, status, reason) => {
  const verdict = judgeReading(given, { names });
  expect(verdict).toMatchObject({ status, reason: expect.stringMatching(reason) });
  expect(verdict.names).toEqual(given.names);
});

test("the base's format may be any of those that a run reported in", () => {
  expect(judgeReading({ ...reading(3, 3), formats: ['tap', 'jest'] }, { format: 'jest' }).status).toBe('GREEN');
});
