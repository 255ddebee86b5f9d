import { posix } from 'node:path';
import type { CampaignEvent } from '../../machines/commander/events.ts';
import { isWithin } from '../../machines/paths.ts';
import { isGreen } from '../../machines/round/ranking.ts';
import type { Vault } from '../ports/vault.ts';
import type { TreeLayout } from '../ports/worker.ts';
import type { Citation } from '../prompts/answers.ts';
import { type EvidenceFolder, type PatchVault, readRanking } from '../records/evidence.ts';
import type { Announce } from './tools.ts';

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

/** The first citation that leads nowhere in the tree as a model sees it, described. */
export async function brokenCitation(
  vault: Vault,
  { tree, without }: TreeLayout,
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

type Winner = Omit<Extract<CampaignEvent, { type: 'winner.chosen' }>, 'type' | 'patch'>;

/** Keeps a winner's patch against the input, and tells of it. */
export async function announceWinner(
  vault: PatchVault,
  announce: Announce,
  input: string,
  winner: Winner,
): Promise<void> {
  announce({ type: 'winner.chosen', ...winner, patch: await vault.keepPatch(input, winner.candidate) });
}
