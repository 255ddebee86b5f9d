import { expect, test } from 'vitest';
import { disagreementsAmong, rulingsOn } from '../../../machines/selection/disagreements.ts';
import { stableOutputs } from '../../../machines/selection/stable-probes.ts';

const ran = (output) => ({ output, hung: false });

test('a difference far into two outputs is where they are shown from', () => {
  const outputs = { one: [`${'x'.repeat(900)}1`], two: [`${'x'.repeat(900)}2`] };

  const [{ sides }] = disagreementsAmong({ probes: ['long'], outputs }, ['one', 'two']);

  expect(sides.map(({ output }) => output)).toEqual([`…${'x'.repeat(60)}1`, `…${'x'.repeat(60)}2`]);
});

test('outputs that part late still look different beside one that parts at once', () => {
  const long = 'x'.repeat(900);
  const outputs = { one: [`a${long}1`], two: [`a${long}2`], three: [`b${long}1`] };

  const [{ sides }] = disagreementsAmong({ probes: ['long'], outputs }, ['one', 'two', 'three']);

  const middle = `${'x'.repeat(119)}…${'x'.repeat(60)}`;
  expect(sides.map(({ output }) => output)).toEqual([`a${middle}1`, `a${middle}2`, `b${long}1`]);
});

test('a row is ruled by the most votes, and level votes rule nothing', () => {
  const rows = disagreementsAmong({ probes: ['p'], outputs: { a: ['1'], b: ['2'], c: ['2'] } }, ['a', 'b', 'c']);

  expect([[[0], [1], [2]], [[0], [1]], [[null]]].map((ballots) => rulingsOn(rows, ballots)[0])).toEqual([
    1,
    null,
    null,
  ]);
});

test('a missing run voids a probe, unless that candidate has hung', () => {
  const passes = [
    [ran('1'), ran('2'), undefined],
    [ran('1'), ran('2'), undefined],
  ];

  expect(stableOutputs(passes, [false, false, false])).toBeUndefined();
  expect(stableOutputs(passes, [false, false, true])).toEqual(['1', '2', null]);
  expect(
    stableOutputs(
      [
        [ran('1'), ran('2')],
        [ran('1'), ran('3')],
      ],
      [false, false],
    ),
  ).toBeUndefined();
});
