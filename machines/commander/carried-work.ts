import { afterCodeRound } from '../proving/code-rounds.ts';
import { isDismissed, isProven } from '../proving/findings.ts';
import { type Candidate, candidatesOf, crown, NO_WORK, type Work } from '../proving/work.ts';
import { compareFitness, isGreen } from '../round/ranking.ts';
import type { RoundOutcome } from '../round/spec.ts';

/** What an edit left as it was. */
export interface Unchanged {
  objective: boolean;
  /** The command that measures a candidate, with its held-out tests. */
  measure: boolean;
  /** All that is asked of a squad. */
  task: boolean;
}

/** These candidates as they have now been scored, less those that no longer pass. */
export const stillGreen = (candidates: Candidate[], outcome: RoundOutcome): Candidate[] =>
  candidates.flatMap((old) => {
    const now = candidatesOf(outcome).find((scored) => scored.tree === old.tree && isGreen(scored));
    return now ? { ...old, status: now.status, tally: now.tally } : [];
  });

/** The work with its champion and that tree's reviews, if it still passes and a new measure has no better one. No gate is kept. */
export function withStandingChampion(work: Work, outcome: RoundOutcome, unchanged: Unchanged): Work | undefined {
  const [champion] = stillGreen(work.champion ? [work.champion] : [], outcome);
  const [fittest] = outcome.ranking;
  if (!champion || !fittest || !unchanged.objective) return undefined;
  if (!unchanged.measure && compareFitness(fittest, { ...champion, gatePassed: fittest.gatePassed }) < 0)
    return undefined;
  const finalists = stillGreen(work.finalists ?? [], outcome);
  return { ...work, ...crown(champion), finalists, counted: undefined, repairs: unchanged.task ? work.repairs : 0 };
}

/** The work that starts from the best candidate, which nobody has reviewed. What stood against another tree is dropped. */
export function withBestCandidate(work: Work, outcome: RoundOutcome, unchanged: Unchanged): Work {
  const findings = unchanged.objective ? work.findings.filter((it) => isProven(it) || isDismissed(it)) : [];
  const guidanceRef = unchanged.objective ? work.guidanceRef : null;
  const fresh = { ...NO_WORK, findings, guidanceRef, repairs: unchanged.task ? work.repairs : 0 };
  return outcome.ranking.length > 0 ? { ...fresh, ...afterCodeRound(fresh, outcome) } : fresh;
}
