import { type Ballot, placesOf, tiersOf } from '../../machines/reviews/ballots.ts';
import type { Comparison } from './answers.ts';
import { bullets, paragraphs, section } from './markdown.ts';

const counted = (count: number): string => `${count} ${count === 1 ? 'reviewer' : 'reviewers'}`;

/** Each distinct text once, with how many gave it, the commonest first. */
function folded(texts: string[]): string[] {
  const counts = new Map<string, number>();
  for (const text of texts) counts.set(text, (counts.get(text) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]).map(([text, count]) => `${counted(count)}: ${text}`);
}

export const sharedDefectsIn = (reviews: Comparison[]): string[] =>
  folded(reviews.flatMap(({ sharedDefect }) => sharedDefect?.trim() || []));

/** How the reviewers voted on the candidates of a merged ranking, and why. */
export function votesText(ranking: string[], reviews: Comparison[]): string {
  const tiers = (ballot: Ballot): string[][] => tiersOf(ranking, ballot);
  const standing = (label: string, index: number): string => {
    const tops = reviews.map((review) => tiers(review)[0] ?? []).filter((top) => top.includes(label));
    const shared = tops.filter((top) => top.length > 1).length;
    const above = ranking[index - 1];
    return (
      `${label}: first for ${tops.length - shared} of ${reviews.length}${shared > 0 ? `, and joint first for ${shared}` : ''}.` +
      (above && placesOf(ranking, reviews, above) === placesOf(ranking, reviews, label)
        ? ` It is level with ${above}: the votes do not separate them.`
        : '')
    );
  };
  const said = (review: Comparison): string =>
    `${tiers(review)
      .map((tier) => tier.join(' = '))
      .join(' > ')}. ${review.reasons.trim()}`.trim();
  return paragraphs(
    section('The votes', 'In the order of the sums of their places.', bullets(ranking.map(standing))),
    section('What the reviewers said', bullets(folded(reviews.map(said)))),
    section(
      'Defects that reviewers see in every candidate',
      bullets(sharedDefectsIn(reviews)),
      sharedDefectsIn(reviews).length > 0 && 'The refutation round will check these on the winner.',
    ),
  );
}
