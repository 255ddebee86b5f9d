import { type Finding, isUnsettled } from '../proving/findings.ts';
import { afterStandIn, type StandIn } from '../proving/stand-ins.ts';
import { type Candidate, championTree, crown, hasGreen, NO_WORK, type Work } from '../proving/work.ts';
import type { Place, RoundKind } from '../round/result.ts';
import type { RoundOutcome, SpentBudget } from '../round/spec.ts';
import type { Step } from './steps.ts';

export interface RoundRecord {
  key: string;
  kind: RoundKind;
  generation: number;
  size: number;
  green: boolean;
  /** Units that passed 200k tokens, and units that answered that the task cannot be done. */
  oversized: string[];
  impossible: string[];
}

/** All that a fresh supervisor needs to go on where another one stood. */
export interface Progress extends Work {
  step: Step;
  /** Numbers the squad's evidence folders. */
  serial: number;
  rounds: RoundRecord[];
  /** The guidance is for a repair that has yet to run, so a fresh supervisor need not ask again. */
  isDiagnosed: boolean;
  /** The reconnaissance round: not asked for, asked for, or its key. */
  recon: null | 'wanted' | { round: string };
  medianRule: boolean;
  finalists: Candidate[];
  selection: { compared: boolean; override: boolean; wantsIntegration: boolean; isRunnerUp?: true } | null;
  /** Dead ends that the SL proposed, each with the hash of its evidence. */
  ruledOutRefs: string[];
  /** The user has dismissed all that stood against it since its last step, so it is owed another turn. */
  isReprieved?: true;
}

export const FRESH_PROGRESS: Progress = {
  ...NO_WORK,
  step: 'preflight',
  serial: 1,
  rounds: [],
  isDiagnosed: false,
  recon: null,
  medianRule: true,
  finalists: [],
  selection: null,
  ruledOutRefs: [],
};

export type SquadStatus = 'complete' | 'blocked' | 'cut' | 'handed-over' | 'culled';

export interface Ending {
  status: SquadStatus;
  reason: string;
  cutBy: SpentBudget | null;
}

export interface SquadOutcome extends Ending {
  place: Place;
  progress: Progress;
  /** The stored report, which a successor links to. Null for a squad that was culled. */
  reportRef: string | null;
}

export function recordOf(outcome: RoundOutcome, { generation }: Place): RoundRecord {
  const { key, kind, ranking, oversized } = outcome;
  const impossible = ranking.filter(({ status }) => status === 'IMPOSSIBLE').map(({ unit }) => unit);
  return { key, kind, generation, size: ranking.length, green: hasGreen(outcome), oversized, impossible };
}

export const rivalsOf = (progress: Progress): Candidate[] =>
  progress.finalists.filter(({ tree }) => tree !== championTree(progress));

const RUNNER_UP = { compared: false, override: false, wantsIntegration: false, isRunnerUp: true } as const;

/** The next finalist takes the place of a champion whose gate is red. */
export function withRunnerUp(progress: Progress): Progress {
  const finalists = rivalsOf(progress);
  // One that repaired the same findings comes from the refuted work. Any other has to be refuted itself.
  const refutation = progress.findings.some(({ state }) => state === 'repaired') ? progress.refutation : null;
  return { ...progress, ...crown(finalists[0] as Candidate), finalists, selection: RUNNER_UP, refutation };
}

/** Where a winner had been chosen, a stand-in that is no repair of it counts as its runner-up. */
export const withStandIn = (progress: Progress, standIn: StandIn): Partial<Progress> => ({
  ...afterStandIn(progress, standIn),
  selection: progress.selection && !standIn.isReviewed ? RUNNER_UP : progress.selection,
  isDiagnosed: false,
});

/** What the law requires of a complete squad, and this one lacks. */
export function missingProof(progress: Progress): string[] {
  const required: [boolean, string][] = [
    [progress.champion !== null, 'a green candidate'],
    [progress.selection !== null, 'a judged winner'],
    [progress.refutation !== null, 'a refutation round'],
    [!progress.findings.some(isUnsettled), 'a ruling or a repair for every finding'],
    [progress.gate?.green === true, 'a green local gate'],
  ];
  return required.filter(([isThere]) => !isThere).map(([, name]) => name);
}

/** A blocked run with a champion goes on with it, and has its findings and a red gate judged afresh. Any other starts over from its best. */
export function progressAfter({ status, progress }: Pick<SquadOutcome, 'status' | 'progress'>): Progress {
  if (status !== 'blocked') return progress;
  const { champion, best, failure, counted, serial, rounds, recon } = progress;
  if (!champion) return { ...FRESH_PROGRESS, best, failure, counted, serial, rounds, recon };
  const findings = progress.findings.map(
    (finding): Finding => (isUnsettled(finding) ? { ...finding, state: 'open' } : finding),
  );
  const gate = progress.gate?.green ? progress.gate : null;
  // A squad of format version 1 could be blocked by its last gate.
  const step = progress.step === 'report' ? 'gate' : progress.step;
  return { ...progress, step, findings, gate, repairs: 0, idleRounds: 0, isDiagnosed: false, ruledOutRefs: [] };
}
