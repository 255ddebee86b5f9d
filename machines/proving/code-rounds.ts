import { compareFitness, countedFormat } from '../round/ranking.ts';
import type { UnitResult } from '../round/result.ts';
import type { RoundOutcome } from '../round/spec.ts';
import { afterRepair, isUnsettled } from './findings.ts';
import {
  type Candidate,
  candidateOf,
  candidatesOf,
  crown,
  finalistsOf,
  isSound,
  keepingChampion,
  type Work,
} from './work.ts';

type Fixes = Pick<UnitResult, 'unmet' | 'lateFixes'>;

/** Every unsettled finding was in the round's prompt and fitness, so a green candidate has repaired them. */
export function afterCodeRound(work: Work, outcome: RoundOutcome): Partial<Work> {
  const finalists = finalistsOf(outcome);
  const [champion] = finalists;
  const repairs = work.repairs + Number(outcome.kind === 'repair');
  const kept = outcome.kind === 'repair' ? keepingChampion(work) : {};
  if (champion)
    return { ...kept, ...crown(champion), finalists, repairs, findings: afterRepair(work.findings, () => false, null) };
  const partial = partialRepairIn(outcome, work);
  const unmet = (id: string): boolean => partial?.unmet?.includes(id) ?? true;
  const afterFailure = isSound(work) ? afterFailedRepair : afterFailedRound;
  return {
    ...(partial ? { ...kept, ...afterPartialRepair(candidateOf(outcome.key, partial)) } : afterFailure(work, outcome)),
    finalists,
    repairs,
    counted: work.counted ?? countedFormat(outcome.ranking),
    findings: afterRepair(work.findings, unmet, outcome.ranking.some(hasAnswered) ? outcome.key : null),
  };
}

/** The candidate that passes all but the fewest findings, if that is a gain. One bad finding must not undo the repair of the rest. */
function partialRepairIn({ ranking }: RoundOutcome, work: Work): UnitResult | undefined {
  // It is not green, so the round's median has not checked its total.
  const isWhole = ({ tally }: UnitResult): boolean =>
    (tally?.passed ?? 0) >= ((work.champion ?? work.best)?.tally?.passed ?? 0);
  const partial = ranking.filter((result) => result.unmet && isWhole(result));
  return greatestGain(work, partial);
}

/** Of trees that pass the tests, the one that fixes most. A sound champion gives way only if it fixes more, and loses no fix. */
export function greatestGain(work: Work, passing: UnitResult[]): UnitResult | undefined {
  const standing = work.findings.filter(isUnsettled).map(({ id }) => id);
  const byFixes = (a: Fixes, b: Fixes): number =>
    (a.unmet?.length ?? 0) - (b.unmet?.length ?? 0) || (b.lateFixes ?? 0) - (a.lateFixes ?? 0);
  const isGain = (result: UnitResult): boolean =>
    (result.unmet ?? []).every((id) => standing.includes(id)) &&
    byFixes(result, { unmet: standing, lateFixes: work.champion?.lateFixes }) < 0;
  return passing.filter((result) => !isSound(work) || isGain(result)).sort(byFixes)[0];
}

const afterPartialRepair = (candidate: Candidate): Partial<Work> => ({
  ...crown({ ...candidate, status: 'GREEN' }),
  failure: { round: candidate.round, tree: candidate.tree },
});

/** Beside a sound champion, only work that meets a finding or was cut short is a better start, and only the first is a gain. */
function afterFailedRepair(
  { champion, best, failure, idleRounds = 0 }: Work,
  { key, ranking }: RoundOutcome,
): Partial<Work> {
  const [top] = ranking.filter(({ candidate }) => candidate);
  const start = ranking.find(({ isNearMiss }) => isNearMiss) ?? (top?.wasCut ? top : undefined);
  const isAtChampion = best?.tree === champion?.tree;
  const order = start ? (isAtChampion ? -1 : compareFitness(start, best as Candidate)) : 1;
  const idle = order < 0 && start?.isNearMiss ? 0 : idleRounds + 1;
  if (start && order <= 0)
    return { best: candidateOf(key, start), failure: { round: key, tree: start.candidate }, idleRounds: idle };
  return { failure: isAtChampion ? { round: key, tree: top?.candidate ?? null } : failure, idleRounds: idle };
}

function afterFailedRound(work: Work, outcome: RoundOutcome): Partial<Work> {
  const [top] = candidatesOf(outcome);
  const { best, gate, idleRounds: idle = 0 } = work;
  // What passed its fitness and still needs a repair has only its tallies to go by.
  const hasPassed = best?.status === 'GREEN' || best?.status === 'UNFINISHED';
  const lead: Candidate | null = hasPassed ? { ...best, status: 'RED', gatePassed: gate?.gatePassed } : best;
  const order = top && lead ? compareFitness(top, lead) : top ? -1 : 1;
  const isIdle = order >= 0 && (best !== null || outcome.kind === 'repair');
  const idleRounds = isIdle ? idle + 1 : 0;
  if (top && order <= 0) return { best: top, failure: { round: outcome.key, tree: top.tree }, idleRounds };
  return { failure: work.failure ?? { round: outcome.key, tree: null }, idleRounds };
}

/** A unit that crashed or was cut says nothing about what can be repaired. */
const hasAnswered = ({ status, wasCut }: UnitResult): boolean =>
  !wasCut && ['RED', 'NO_OUTPUT', 'IMPOSSIBLE'].includes(status);
