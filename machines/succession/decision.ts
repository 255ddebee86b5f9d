import { type Evidence, type RefusedClaim, refusedClaims } from './claims.ts';
import type { Decision, Frontier, Grade, GradedRun, Successor } from './frontier.ts';
import { bestState } from './grading.ts';

export interface SuccessionOutput {
  arm: string;
  grade: Grade;
  decision: Decision;
  successor: Successor | null;
  /** Why, followed by every claim that was refused or has lapsed. */
  reason: string;
  refused: RefusedClaim[];
}

const REASONS: Record<Decision, (frontier: Frontier) => string> = {
  closed: () => 'The objective is closed.',
  retired: () => 'Another approach has won, so this one stops.',
  paused: ({ unmovedStreak }) => `${unmovedStreak} successors in a row moved nothing, so no more run until unpaused.`,
  deferred: ({ generation }) => `It left nothing to build on, so generation ${generation} has to run again.`,
  exhausted: ({ generation }) => `Generation ${generation} was the last that the "generations" limit allows.`,
  minted: ({ generation }) => `Generation ${generation + 1} continues from the best work so far.`,
};

const REFUSALS: Record<RefusedClaim['cause'], (claim: RefusedClaim) => string> = {
  unresolved: ({ text, reference }) =>
    `Refused ${JSON.stringify(text)}: ${JSON.stringify(reference)} does not resolve.`,
  'no-advance': ({ text }) => `${JSON.stringify(text)} is no better than an earlier result.`,
};

export const gradedRunOf = ({ frontier, run }: Evidence): GradedRun | undefined =>
  frontier.runs.find(({ id }) => id === run.id);

/** The grade and the decision reach the frontier together, so that one write holds both. */
export function withDecision(evidence: Evidence, grade: Grade, decision: Decision): Frontier {
  const { frontier, run } = evidence;
  const best = decision === 'minted' ? bestState(evidence) : null;
  const successor = best && { generation: frontier.generation + 1, parent: run.id, state: best.state };
  const reason = REASONS[decision](frontier);
  return {
    ...frontier,
    generation: successor?.generation ?? frontier.generation,
    runs: [
      ...frontier.runs.filter(({ id }) => id !== run.id),
      { id: run.id, generation: run.generation, grade, decision, successor, reason },
    ],
  };
}

export function successionOutputOf(evidence: Evidence): SuccessionOutput {
  const { arm, lapsed } = evidence.frontier;
  const record = gradedRunOf(evidence) as GradedRun;
  const refused = refusedClaims(evidence);
  const reason = [
    record.reason,
    ...refused.map((claim) => REFUSALS[claim.cause](claim)),
    ...[...lapsed.banked, ...lapsed.ruledOut].map(
      ({ text, reference }) => `Set aside ${JSON.stringify(text)}: ${JSON.stringify(reference)} no longer resolves.`,
    ),
  ].join(' ');
  return { arm, grade: record.grade, decision: record.decision, successor: record.successor, reason, refused };
}
