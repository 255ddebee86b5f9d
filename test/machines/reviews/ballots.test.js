import { expect, test } from 'vitest';
import { mergeRankings, tiersOf } from '../../../machines/reviews/ballots.ts';

const LABELS = ['A', 'B', 'C'];

test.each([
  [{ ranking: ['C', 'A', 'B'] }, 'C A B'],
  [{ ranking: ['C', 'A', 'B'], ties: [['B', 'C']] }, 'BC A'],
  [{ ranking: ['B', 'B', 'B'], ties: [[]] }, 'B AC'],
  [{ ranking: ['A', 'B', 'C'], ties: ['AB', 'BC'].map((group) => [...group]) }, 'AB C'],
])('the ballot %j places each label once: %s', (ballot, tiers) => {
  expect(tiersOf(LABELS, ballot).map((tier) => tier.join(''))).toEqual(tiers.split(' '));
});

test('a tie is no vote for the order that it was written in', () => {
  const tie = { ranking: ['C', 'B', 'A'], ties: [LABELS] };

  expect(mergeRankings(LABELS, [tie])).toEqual(LABELS);
  expect(mergeRankings(LABELS, [tie, tie, { ranking: ['B', 'A', 'C'] }])).toEqual(['B', 'A', 'C']);
});
