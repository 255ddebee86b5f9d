import { isGreen } from '../round/ranking.ts';
import type { UnitResult } from '../round/result.ts';
import type { RoundOutcome } from '../round/spec.ts';
import type { Tally, TallyFormat } from '../round/tally.ts';
import { type Finding, hasHadItsTries, isTried, isUnsettled } from './findings.ts';

/** Reviewers compare at most this many distinct candidates. */
export const MOST_FINALISTS = 4;

export interface Candidate
  extends Pick<UnitResult, 'unit' | 'status' | 'tally' | 'gatePassed' | 'barredBy' | 'wasCut' | 'lateFixes'> {
  tree: string;
  /** The round that scored it. */
  round: string;
}

export interface GateResult extends Pick<UnitResult, 'gatePassed' | 'barredBy'> {
  /** The run's evidence folder. */
  key: string;
  tree: string;
  green: boolean;
  tally: Tally | null;
}

/** A failed run, whose output the next repair is shown. */
export type Failure = { gate: string } | { round: string; tree: string | null };

export type Former = Pick<Work, 'champion' | 'findings'>;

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
  /** The sound champions that repairs replaced, the latest first, in case a repair was only lucky. */
  formers?: Former[];
  /** The trees that became champion when they were tested again. None does so twice. */
  stoodIn?: string[];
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

export const keepingChampion = (work: Work): Pick<Work, 'formers'> =>
  isSound(work) ? { formers: [{ champion: work.champion, findings: work.findings }, ...(work.formers ?? [])] } : {};

/** Only findings stand against the champion, and repairs have tried each. It need not wait for a round that cannot be had. */
export function mayForgoRepair(work: Work): boolean {
  const standing = work.findings.filter(isUnsettled);
  return isSound(work) && standing.length > 0 && standing.every(isTried);
}

/** The last repair got no further, and each finding has had its tries. Or no round is left. */
export const isBeyondRepair = (work: Work, isOutOfRounds: boolean): boolean =>
  mayForgoRepair(work) &&
  (isOutOfRounds || (Boolean(work.idleRounds) && work.findings.filter(isUnsettled).every(hasHadItsTries)));

/** A red gate leaves the repairs that were begun from it where they stand. */
export function afterGate({ champion, best, failure }: Work, gate: GateResult): Partial<Work> {
  if (gate.green) return { gate, best: champion, failure: null, idleRounds: 0 };
  return { gate, failure: best?.tree === gate.tree ? { gate: gate.key } : failure, idleRounds: 0 };
}

export const candidatesOf = ({ key, ranking }: RoundOutcome): Candidate[] =>
  ranking.filter(({ candidate }) => candidate).map((result) => candidateOf(key, result));

export const candidateOf = (
  round: string,
  { candidate, unit, status, tally, gatePassed, barredBy, wasCut, lateFixes }: UnitResult,
): Candidate => ({
  tree: candidate as string,
  round,
  unit,
  status,
  tally,
  gatePassed,
  barredBy,
  wasCut,
  lateFixes,
});
