import { join, posix } from 'node:path';
import { isGreen } from '../../machines/round/ranking.ts';
import type { Contract } from '../campaign/records.ts';
import type { Resources } from '../campaign/resources.ts';
import { readRanking } from '../round/evidence.ts';
import type { Citation } from './answers.ts';

export const reviewPath = ({ state }: Resources, round: string, unit: string): string =>
  join(state, round, `review_${unit}.json`);

/** The reviews of a closed round that fit their schema, in unit order. */
export const storedReviews = <Review>(resources: Resources, round: string): { review: Review; green: boolean }[] =>
  readRanking(resources.files, join(resources.state, round))
    .filter(({ candidate }) => candidate !== null)
    .sort((a, b) => Number(a.unit) - Number(b.unit))
    .map((result) => ({
      review: JSON.parse(resources.files.read(reviewPath(resources, round, result.unit)) ?? 'null'),
      green: isGreen(result),
    }));

export const greenReviews = <Review>(resources: Resources, round: string): Review[] =>
  storedReviews<Review>(resources, round).flatMap(({ review, green }) => (green ? [review] : []));

/** By the sum of places. Ties keep the order given, and a label that a review leaves out takes its last place. */
export function mergeRankings(labels: string[], rankings: string[][]): string[] {
  const placeIn = (ranking: string[], label: string): number =>
    ranking.includes(label) ? [...new Set(ranking)].indexOf(label) : labels.length;
  const total = (label: string): number => rankings.reduce((sum, ranking) => sum + placeIn(ranking, label), 0);
  return labels.toSorted((a, b) => total(a) - total(b));
}

/** The first citation that leads nowhere in the tree as a model sees it, described. */
export async function brokenCitation(
  { vault }: Resources,
  { without }: Contract,
  tree: string,
  citations: Citation[],
): Promise<string | null> {
  for (const { path, line } of citations) {
    const file = posix.normalize(path);
    const isVisible = !/^(\/|\.\.\/)|[\n\0]/.test(file) && !without.some((folder) => file.startsWith(`${folder}/`));
    const bytes = isVisible ? await vault.read(tree, file) : undefined;
    if (!bytes || line > new TextDecoder().decode(bytes).split('\n').length)
      return `${path.slice(0, 200)}:${line} is no line of a file in the reviewed tree.`;
  }
  return null;
}
