import { MOST_FINALISTS } from '../../machines/proving/work.ts';
import { compareFitness, isGreen } from '../../machines/round/ranking.ts';
import type { UnitResult } from '../../machines/round/result.ts';
import type { Behaviours } from '../../machines/selection/disagreements.ts';
import { nextFinalist } from '../../machines/selection/next-finalist.ts';
import type { Score } from '../round/contest.ts';
import { passesTests } from './confirming.ts';

/** Gives how a tree failed, if it did. */
type Gate = (tree: string) => Promise<Score | undefined>;

export const treesOf = (results: UnitResult[]): string[] => [
  ...new Set(results.flatMap(({ candidate }) => candidate ?? [])),
];

/**
 * Puts the finalists first: green candidates that pass the gate, one of each behaviour before a second of any. So reviewers
 * rank only what could be committed. It goes down the order until `wanted` have passed.
 */
export async function screenCandidates(
  ranking: UnitResult[],
  behaviours: Behaviours,
  wanted: number,
  gate: Gate,
): Promise<UnitResult[]> {
  const waiting = treesOf(ranking.filter(isGreen));
  let screened = ranking;
  let finalists: string[] = [];
  // Once one has failed the next may too, so several are tried at a time.
  for (let places = wanted; finalists.length < wanted && waiting.length > 0; places = MOST_FINALISTS) {
    const passed = finalists.length;
    while (finalists.length < places && waiting.length > 0)
      finalists.push(...waiting.splice(nextFinalist(behaviours, waiting, finalists), 1));
    screened = await withFailures(screened, finalists.slice(passed), gate);
    const standing = treesOf(screened.filter(isGreen));
    finalists = finalists.filter((tree) => standing.includes(tree));
  }
  const isFinalist = (result: UnitResult): number =>
    Number(isGreen(result) && finalists.includes(result.candidate ?? ''));
  return screened.toSorted((a, b) => isFinalist(b) - isFinalist(a) || compareFitness(a, b));
}

/** Gates every candidate that has passed its tests so far. */
export const screenEach = async (ranking: UnitResult[], gate: Gate): Promise<UnitResult[]> =>
  (await withFailures(ranking, treesOf(ranking.filter(passesTests)), gate)).toSorted(compareFitness);

async function withFailures(ranking: UnitResult[], trees: string[], gate: Gate): Promise<UnitResult[]> {
  const failures = await Promise.all(trees.map(gate));
  return ranking.map((result) => {
    const failure = passesTests(result) && failures[trees.indexOf(result.candidate ?? '')];
    if (!failure) return result;
    const { status, reason, tally, gatePassed, barredBy, isNearMiss } = failure;
    return { ...result, status, reason, tally, gatePassed, barredBy, isNearMiss, unmet: undefined };
  });
}
