import fc from 'fast-check';
import { expect, test } from 'vitest';
import { rankResults, withBarsChecked } from '../../../machines/round/ranking.ts';
import { asCut } from '../../../machines/round/result.ts';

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

test('cut work is ranked by its tests, below every green and below a returned equal, and moves no median', () => {
  const cut = [
    result(1, 30, 30),
    result(2, 8, 9),
    result(3, 5, 9),
    result(4, 1, 1),
    ...[8, 9, 10].map((unit) => result(unit, 0, 30)),
  ];
  const ranking = rankResults([...cut.map(asCut), result(5, 9, 9), result(6, 5, 9, null, 50)], true);
  expect(ranking.slice(0, 5).map(({ unit, status }) => `${unit} ${status}`)).toEqual([
    '05 GREEN',
    '01 UNFINISHED',
    '02 RED',
    '06 RED',
    '03 RED',
  ]);
  expect(ranking.at(-1)).toMatchObject({ unit: '04', status: 'WRONG_TOTAL' });
});

test('a candidate that ran fewer tests than its round is not held back by a reproducer alone', () => {
  const barred = [9, 9, 2].map((total, index) => ({
    ...result(index + 1, total, total),
    status: 'RED',
    barredBy: 'f',
  }));
  expect(withBarsChecked(barred, true).map(({ barredBy }) => barredBy)).toEqual(['f', 'f', undefined]);
  expect(withBarsChecked(barred, false)).toEqual(barred);
});
