import { MOST_FINALISTS } from '../../machines/proving/work.ts';
import { isGreen, rankResults } from '../../machines/round/ranking.ts';
import type { UnitResult } from '../../machines/round/result.ts';
import type { Score } from '../round/contest.ts';

/**
 * Puts the green candidates of a round through the gate, best first, until there are finalists. So reviewers rank only
 * what could be committed. With one candidate there is nothing to choose, and the squad's own gate comes next.
 */
export async function screenCandidates(
  ranking: UnitResult[],
  gate: (tree: string) => Promise<Score>,
): Promise<UnitResult[]> {
  const waiting = [...new Set(ranking.filter(isGreen).flatMap(({ candidate }) => candidate ?? []))];
  if (waiting.length < 2) return ranking;
  const failures = new Map<string | null, Partial<UnitResult>>();
  async function fillPlace(): Promise<void> {
    for (let tree = waiting.shift(); tree; tree = waiting.shift()) {
      const { status, reason, tally, gatePassed } = await gate(tree);
      if (status === 'GREEN') return;
      failures.set(tree, { status, reason, tally, gatePassed });
    }
  }
  await Promise.all(Array.from({ length: MOST_FINALISTS }, fillPlace));
  return rankResults(
    ranking.map((result) => ({ ...result, ...(isGreen(result) && failures.get(result.candidate)) })),
    false,
  );
}
