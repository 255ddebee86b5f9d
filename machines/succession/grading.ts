import { type Evidence, newDeadEnds, newResults } from './claims.ts';
import { beats, type Frontier, type Grade } from './frontier.ts';

/** The run's own state, if a successor could branch from it. */
export const branchableState = ({ run, resolved }: Evidence): string | null =>
  resolved.find((reference) => reference === run.state) ?? null;

/** Where there is a measure, it alone decides. A question with none advances by banking a new artifact. */
export function advances(evidence: Evidence): boolean {
  const { frontier, run } = evidence;
  if (!run.standing && !frontier.snapshot) return newResults(evidence).length > 0;
  return branchableState(evidence) !== null && beats(run.standing, frontier.snapshot);
}

/** The newest of the best states that still resolve. */
export function bestState(evidence: Evidence): Frontier['best'] {
  const { frontier, run, resolved } = evidence;
  const { best } = frontier;
  const state = branchableState(evidence);
  if (state === null) return best;
  const isRegression = best && resolved.includes(best.state) && beats(best.standing, run.standing);
  return isRegression ? best : { state, standing: run.standing };
}

export function withGrade(evidence: Evidence, grade: Grade): Frontier {
  const { frontier, run } = evidence;
  const hasMoved = grade === 'closed' || grade === 'advanced';
  // The first run is no successor, and a deferred one has yet to take its turn.
  const isCharged = run.generation > 0 && branchableState(evidence) !== null;
  return {
    ...frontier,
    banked: [...frontier.banked, ...(hasMoved ? newResults(evidence) : [])],
    ruledOut: [...frontier.ruledOut, ...newDeadEnds(evidence)],
    generation: Math.max(frontier.generation, run.generation),
    unmovedStreak: hasMoved ? 0 : frontier.unmovedStreak + Number(isCharged),
    snapshot: hasMoved && beats(run.standing, frontier.snapshot) ? run.standing : frontier.snapshot,
    best: bestState(evidence),
  };
}
