import fc from 'fast-check';
import { expect, test } from 'vitest';
import { rankResults } from '../../../machines/round/ranking.ts';

const result = (unit, passed, total, metric = null, lines = 1) => ({
  unit: String(unit).padStart(2, '0'),
  status: passed === total ? 'GREEN' : 'RED',
  reason: '',
  tally: { passed, total, metric, format: 'fitness' },
  candidate: `tree-${unit}`,
  lines,
});

const rounds = fc
  .array(fc.tuple(fc.nat(3), fc.nat(1), fc.option(fc.double({ noNaN: true, noDefaultInfinity: true })), fc.nat(3)), {
    minLength: 1,
    maxLength: 10,
  })
  .map((rows) =>
    rows.map(([passed, failed, metric, lines], index) =>
      result(index + 1, passed + 1, passed + 1 + failed, metric, lines),
    ),
  );

test('the ranking does not depend on the order of arrival, and no green is below a result that is not', () => {
  const holds = (results, medianRule) => {
    const ranking = rankResults(results, medianRule);
    expect(rankResults(results.toReversed(), medianRule)).toEqual(ranking);
    expect(ranking.map(({ status }) => (status === 'GREEN' ? 'g' : '-')).join('')).toMatch(/^g*-*$/);
  };
  fc.assert(fc.property(rounds, fc.boolean(), holds), { seed: 7 });
});

test('red totals can raise the median that a green must reach, and cannot lower it', () => {
  const statusOfFirst = (results) => rankResults(results, true).find(({ unit }) => unit === '01').status;
  expect(statusOfFirst([result(1, 2, 2), result(2, 7, 10), result(3, 7, 10)])).toBe('WRONG_TOTAL');
  expect(
    statusOfFirst([
      result(1, 2, 2),
      result(2, 9, 9),
      result(3, 9, 9),
      ...[4, 5, 6, 7].map((unit) => result(unit, 0, 1)),
    ]),
  ).toBe('WRONG_TOTAL');
  expect(statusOfFirst([result(1, 9, 9), result(2, 0, 1), result(3, 0, 1)])).toBe('GREEN');
});
