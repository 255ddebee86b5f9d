import { posix } from 'node:path';
import { isWithin } from '../../machines/paths.ts';
import { isGreen } from '../../machines/round/ranking.ts';
import type { Vault } from '../ports/vault.ts';
import type { Citation } from '../prompts/answers.ts';
import type { EvidenceFolder } from '../records/evidence.ts';
import { readRanking } from '../records/evidence.ts';
import type { Contract } from '../records/records.ts';

export const reviewKey = (round: string, unit: string): string => `${round}/review_${unit}.json`;

/** The reviews of a closed round that fit their schema, in unit order. */
export const storedReviews = <Review>(evidence: EvidenceFolder, round: string): { review: Review; green: boolean }[] =>
  readRanking(evidence, round)
    .filter(({ candidate }) => candidate !== null)
    .sort((a, b) => Number(a.unit) - Number(b.unit))
    .map((result) => ({
      review: JSON.parse(evidence.read(reviewKey(round, result.unit)) ?? 'null'),
      green: isGreen(result),
    }));

export const greenReviews = <Review>(evidence: EvidenceFolder, round: string): Review[] =>
  storedReviews<Review>(evidence, round).flatMap(({ review, green }) => (green ? [review] : []));

/** By the sum of places. Ties keep the order given, and a label that a review leaves out takes its last place. */
export function mergeRankings(labels: string[], rankings: string[][]): string[] {
  const placeIn = (ranking: string[], label: string): number =>
    ranking.includes(label) ? [...new Set(ranking)].indexOf(label) : labels.length;
  const total = (label: string): number => rankings.reduce((sum, ranking) => sum + placeIn(ranking, label), 0);
  return labels.toSorted((a, b) => total(a) - total(b));
}

/** The first citation that leads nowhere in the tree as a model sees it, described. */
export async function brokenCitation(
  vault: Vault,
  { without }: Contract,
  tree: string,
  citations: Citation[],
): Promise<string | null> {
  for (const { path, line } of citations) {
    const file = posix.normalize(path);
    const isVisible = !/^(\/|\.\.\/)|[\n\0]/.test(file) && !without.some((folder) => isWithin(file, folder));
    const bytes = isVisible ? await vault.read(tree, file) : undefined;
    if (!bytes || line > new TextDecoder().decode(bytes).split('\n').length)
      return `${path.slice(0, 200)}:${line} is no line of a file in the reviewed tree.`;
  }
  return null;
}
