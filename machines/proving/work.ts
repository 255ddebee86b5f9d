import { compareFitness, countedFormat, isGreen } from '../round/ranking.ts';
import type { UnitResult } from '../round/result.ts';
import type { RoundOutcome } from '../round/spec.ts';
import type { Tally, TallyFormat } from '../round/tally.ts';
import { afterRepair, type Finding, hasHadItsTries, isTried, isUnsettled } from './findings.ts';

/** Reviewers compare at most this many distinct candidates. */
export const MOST_FINALISTS = 4;

export interface Candidate extends Pick<UnitResult, 'unit' | 'status' | 'tally' | 'gatePassed' | 'wasCut'> {
  tree: string;
  /** The round that scored it. */
  round: string;
}

export interface GateResult extends Pick<UnitResult, 'gatePassed'> {
  /** The run's evidence folder. */
  key: string;
  tree: string;
  green: boolean;
  tally: Tally | null;
}

/** A failed run, whose output the next repair is shown. */
export type Failure = { gate: string } | { round: string; tree: string | null };

/** A candidate on its way to being proven. A supervisor has one, and so has the commander after the wave. */
export interface Work {
  /** Green in its round, but for the findings that are still unsettled. */
  champion: Candidate | null;
  /** Where the next repair starts, green or not. */
  best: Candidate | null;
  /** The green candidates of the last round of code, which can stand in for a champion that fails. */
  finalists?: Candidate[];
  failure: Failure | null;
  findings: Finding[];
  /** Of the champion as it is now, since `crown` clears it. */
  gate: GateResult | null;
  /** What the judge told the next round. */
  guidanceRef: string | null;
  /** The key of the round that attacked it and gave a usable review. */
  refutation: string | null;
  /** Repair rounds, and review rounds that had to be repeated. */
  repairs: number;
  /** The latest attempts to mend it that, one after another, improved on nothing. */
  idleRounds?: number;
  /** How a red run counted its tests. From then on, an exit code alone is not believed. */
  counted?: TallyFormat;
}

export const NO_WORK: Work = {
  champion: null,
  best: null,
  failure: null,
  findings: [],
  gate: null,
  guidanceRef: null,
  refutation: null,
  repairs: 0,
  idleRounds: 0,
};

export const hasGreen = (outcome: RoundOutcome): boolean => outcome.ranking.some(isGreen);

export const hasFinding = (work: Work, state: Finding['state']): boolean =>
  work.findings.some((finding) => finding.state === state);

export const championTree = ({ champion }: Work): string => (champion as Candidate).tree;

/** The distinct green candidates of a round, best first. */
export function finalistsOf(outcome: RoundOutcome): Candidate[] {
  const greens = candidatesOf(outcome).filter(isGreen);
  const isSame = (a: Candidate, b: Candidate): boolean => a.tree === b.tree && a.tally?.total === b.tally?.total;
  return greens.filter((one) => greens.find((other) => isSame(other, one)) === one).slice(0, MOST_FINALISTS);
}

export const crown = (champion: Candidate): Pick<Work, 'champion' | 'best' | 'failure' | 'gate' | 'idleRounds'> => ({
  champion,
  best: champion,
  failure: null,
  gate: null,
  idleRounds: 0,
});

/** It has a champion that only findings stand against. */
export const isSound = ({ champion, gate }: Work): boolean => champion !== null && gate?.green !== false;

/** Only findings stand against the champion, and repairs have tried each. It need not wait for a round that cannot be had. */
export function mayForgoRepair(work: Work): boolean {
  const standing = work.findings.filter(isUnsettled);
  return isSound(work) && standing.length > 0 && standing.every(isTried);
}

/** The last repair got no further, and each finding has had its tries. Or no round is left. */
export const isBeyondRepair = (work: Work, isOutOfRounds: boolean): boolean =>
  mayForgoRepair(work) &&
  (isOutOfRounds || (Boolean(work.idleRounds) && work.findings.filter(isUnsettled).every(hasHadItsTries)));

/** Every unsettled finding was in the round's prompt and fitness, so a green candidate has repaired them. */
export function afterCodeRound(work: Work, outcome: RoundOutcome): Partial<Work> {
  const finalists = finalistsOf(outcome);
  const [champion] = finalists;
  const repairs = work.repairs + Number(outcome.kind === 'repair');
  if (champion)
    return { ...crown(champion), finalists, repairs, findings: afterRepair(work.findings, () => false, null) };
  const partial = partialRepairIn(outcome, work);
  const unmet = (id: string): boolean => partial?.unmet?.includes(id) ?? true;
  return {
    ...(partial
      ? afterPartialRepair(candidateOf(outcome.key, partial))
      : isSound(work)
        ? afterFailedRepair(work, outcome)
        : afterFailedRound(work, outcome)),
    finalists,
    repairs,
    counted: work.counted ?? countedFormat(outcome.ranking),
    findings: afterRepair(work.findings, unmet, outcome.ranking.some(hasAnswered) ? outcome.key : null),
  };
}

/** A red gate leaves the repairs that were begun from it where they stand. */
export function afterGate({ champion, best, failure }: Work, gate: GateResult): Partial<Work> {
  if (gate.green) return { gate, best: champion, failure: null, idleRounds: 0 };
  return { gate, failure: best?.tree === gate.tree ? { gate: gate.key } : failure, idleRounds: 0 };
}

/** The candidate that passes all but the fewest findings, if that is a gain. One bad finding must not undo the repair of the rest. */
function partialRepairIn({ ranking }: RoundOutcome, work: Work): UnitResult | undefined {
  const toBeat = isSound(work) ? work.findings.filter(isUnsettled).length : Number.POSITIVE_INFINITY;
  const owed = ({ unmet }: UnitResult): number => unmet?.length ?? Number.POSITIVE_INFINITY;
  // It is not green, so the round's median has not checked its total.
  const isWhole = ({ tally }: UnitResult): boolean =>
    (tally?.passed ?? 0) >= ((work.champion ?? work.best)?.tally?.passed ?? 0);
  return ranking.filter((result) => owed(result) < toBeat && isWhole(result)).sort((a, b) => owed(a) - owed(b))[0];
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

const candidatesOf = ({ key, ranking }: RoundOutcome): Candidate[] =>
  ranking.filter(({ candidate }) => candidate).map((result) => candidateOf(key, result));

const candidateOf = (round: string, { candidate, unit, status, tally, gatePassed, wasCut }: UnitResult): Candidate => ({
  tree: candidate as string,
  round,
  unit,
  status,
  tally,
  gatePassed,
  wasCut,
});
