import { expect, test } from 'vitest';
import { nextFinalist } from '../../../machines/selection/next-finalist.ts';

/** The first four of these candidates, which are in the order of their ranking. */
function finalistsOf(outputs) {
  const behaviours = { probes: [], outputs, partial: [] };
  const waiting = Object.keys(outputs);
  const finalists = [];
  while (finalists.length < 4) finalists.push(...waiting.splice(nextFinalist(behaviours, waiting, finalists), 1));
  return finalists;
}

const WORDINGS = ['bad input', 'wrong input', 'input is bad', 'not a number', 'invalid input', 'no such input'];
const worded = (...rest) => Object.fromEntries(WORDINGS.map((words) => [words, [`error: ${words}`, ...rest]]));

test('an answer of another kind comes before more wordings of a message', () => {
  expect(finalistsOf({ ...worded(), right: ['16'] })[1]).toBe('right');
});

test('one that refuses what all others accept has a place', () => {
  expect(finalistsOf({ ...worded('0'), right: ['error: bad input', null] })).toContain('right');
});

test('those that fail have one place between them', () => {
  const crashing = { first: ['error: bad input', null, '0'], second: ['error: bad input', '0', null] };

  const finalists = finalistsOf({ ...worded('0', '0'), ...crashing });

  expect(finalists.filter((tree) => tree in crashing)).toEqual(['first']);
});

test('candidates that behave alike keep their order', () => {
  expect(finalistsOf({ a: ['1'], b: ['1'], c: ['1'], d: ['1'], e: ['1'] })).toEqual(['a', 'b', 'c', 'd']);
});
