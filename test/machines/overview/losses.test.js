import { expect, test } from 'vitest';
import { lossesOf, quoting } from '../../../machines/overview/losses.ts';

const saying = (...answers) =>
  lossesOf(
    answers.map((words, seat) => ({
      unit: String(seat + 1).padStart(2, '0'),
      status: 'NO_OUTPUT',
      reason: quoting('It changed nothing.', words),
    })),
  ).map(({ text, words }) => [text, words]);

test('answers that say nearly the same are quoted once', () => {
  const asked = ['Are refunds rounded up or down?', 'are refunds rounded down or up?', 'So are refunds rounded up?'];
  expect(saying(...asked, '')).toEqual([
    ['unit 04 changed nothing', null],
    ['units 01-03 changed nothing, and said', asked[0]],
  ]);
});

test('three answers are quoted at most, and a lone question comes first', () => {
  expect(saying('Done.', 'Done.', 'Nothing to do.', 'It works.', 'Fine as is.', 'Which file?')).toEqual([
    ['unit 06 changed nothing, and said', 'Which file?'],
    ['units 01, 02 changed nothing, and said', 'Done.'],
    ['unit 03 changed nothing, and said', 'Nothing to do.'],
    ['units 04, 05 gave no result either, in other words', null],
  ]);
});
