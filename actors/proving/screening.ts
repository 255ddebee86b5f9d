import { MOST_FINALISTS } from '../../machines/proving/work.ts';
import { compareFitness, isGreen } from '../../machines/round/ranking.ts';
import type { UnitResult } from '../../machines/round/result.ts';
import { type Behaviours, sharedOutputs } from '../../machines/selection/disagreements.ts';
import type { Score } from '../round/contest.ts';

/**
 * Puts the finalists first: green candidates that pass the gate, one of each behaviour before a second of any. So reviewers
 * rank only what could be committed. With one candidate there is nothing to choose, and the squad's own gate comes next.
 * `gate` is null where scoring has run it already.
 */
export async function screenCandidates(
  ranking: UnitResult[],
  behaviours: Behaviours,
  gate: ((tree: string) => Promise<Score>) | null,
): Promise<UnitResult[]> {
  const waiting = [...new Set(ranking.filter(isGreen).flatMap(({ candidate }) => candidate ?? []))];
  if (waiting.length < 2) return ranking;
  // A probe that works only on its author's candidate earns a place only when the others have earned none.
  const views = [(tree: string) => sharedOutputs(behaviours, tree), (tree: string) => behaviours.outputs[tree]];
  const failures = new Map<string | null, Partial<UnitResult>>();
  let finalists: string[] = [];
  while (finalists.length < MOST_FINALISTS && waiting.length > 0) {
    const passed = finalists.length;
    while (finalists.length < MOST_FINALISTS && waiting.length > 0) {
      const [novel = 0] = views.flatMap((view) => {
        const shown = finalists.map((tree) => JSON.stringify(view(tree)));
        return waiting.flatMap((tree, index) => (shown.includes(JSON.stringify(view(tree))) ? [] : index));
      });
      finalists.push(...waiting.splice(novel, 1));
    }
    const runs = finalists.slice(passed).map(async (tree) => {
      const { status = 'GREEN', reason, tally, gatePassed, barredBy } = (await gate?.(tree)) ?? {};
      if (status !== 'GREEN') failures.set(tree, { status, reason, tally, gatePassed, barredBy });
    });
    await Promise.all(runs);
    finalists = finalists.filter((tree) => !failures.has(tree));
  }
  const isFinalist = (result: UnitResult): number =>
    Number(isGreen(result) && finalists.includes(result.candidate ?? ''));
  return ranking
    .map((result) => ({ ...result, ...(isGreen(result) && failures.get(result.candidate)) }))
    .sort((a, b) => isFinalist(b) - isFinalist(a) || compareFitness(a, b));
}
