import { compareFitness, countedFormat, isGreen } from '../round/ranking.ts';
import type { UnitStatus } from '../round/result.ts';
import type { RoundOutcome } from '../round/spec.ts';
import type { Tally, TallyFormat } from '../round/tally.ts';

/** Reviewers compare at most this many distinct candidates. */
const MOST_FINALISTS = 4;

export interface Candidate {
  tree: string;
  /** The round that scored it. */
  round: string;
  unit: string;
  status: UnitStatus;
  tally: Tally | null;
}

export type FindingOutcome = 'not-reproduced' | 'rebutted' | 'repaired';

export interface Finding {
  /** The hash of its record, which has its text and its reproducer. */
  id: string;
  /** It has a reproducer that was red on the reviewed tree. */
  reproduced: boolean;
  /** `open` awaits a decision, and `upheld` a repair. */
  state: 'open' | 'upheld' | FindingOutcome;
}

export interface GateResult {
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
  /** Green in its round. */
  champion: Candidate | null;
  /** Where the next repair starts, green or not. */
  best: Candidate | null;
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
};

export const hasGreen = (outcome: RoundOutcome): boolean => outcome.ranking.some(isGreen);

export const hasFinding = (work: Work, state: Finding['state']): boolean =>
  work.findings.some((finding) => finding.state === state);

export const isUnsettled = ({ state }: Finding): boolean => state === 'open' || state === 'upheld';

/** Its reproducer went from red to green, which a reproducer that is simply wrong never does. */
export const isProven = ({ reproduced, state }: Finding): boolean => reproduced && state === 'repaired';

export const championTree = ({ champion }: Work): string => (champion as Candidate).tree;

/** The distinct green candidates of a round, best first. */
export function finalistsOf(outcome: RoundOutcome): Candidate[] {
  const greens = candidatesOf(outcome).filter(isGreen);
  const isSame = (a: Candidate, b: Candidate): boolean => a.tree === b.tree && a.tally?.total === b.tally?.total;
  return greens.filter((one) => greens.find((other) => isSame(other, one)) === one).slice(0, MOST_FINALISTS);
}

export const crown = (champion: Candidate): Pick<Work, 'champion' | 'best' | 'failure' | 'gate'> => ({
  champion,
  best: champion,
  failure: null,
  gate: null,
});

/** Every unsettled finding was in the round's prompt and fitness, so a green candidate has repaired them. */
export function afterCodeRound(work: Work, outcome: RoundOutcome): Partial<Work> {
  const [champion] = finalistsOf(outcome);
  const repairs = work.repairs + Number(outcome.kind === 'repair');
  const settleAs = (state: Finding['state']): Finding[] =>
    work.findings.map((finding) => (isUnsettled(finding) ? { ...finding, state } : finding));
  if (champion) return { ...crown(champion), repairs, findings: settleAs('repaired') };
  const [top] = candidatesOf(outcome);
  const keepsLead =
    !top ||
    (work.best !== null &&
      compareFitness({ ...work.best, status: work.best.status === 'GREEN' ? 'RED' : work.best.status }, top) < 0);
  const failure = keepsLead && work.failure ? work.failure : { round: outcome.key, tree: keepsLead ? null : top.tree };
  // A finding that no unit could repair goes back to be judged, since its reproducer may be wrong.
  return {
    best: keepsLead ? work.best : top,
    failure,
    repairs,
    counted: work.counted ?? countedFormat(outcome.ranking),
    findings: settleAs('open'),
  };
}

export const afterGate = (gate: GateResult): Pick<Work, 'gate' | 'failure'> => ({
  gate,
  failure: gate.green ? null : { gate: gate.key },
});

export const afterRulings = (work: Work, ruled: Finding[]): Pick<Work, 'findings'> => ({
  findings: [...work.findings.filter(({ id }) => !ruled.some((finding) => finding.id === id)), ...ruled],
});

const candidatesOf = ({ key: round, ranking }: RoundOutcome): Candidate[] =>
  ranking.flatMap(({ candidate: tree, unit, status, tally }) => (tree ? { tree, round, unit, status, tally } : []));
