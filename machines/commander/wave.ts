import { type Finding, isProven } from '../proving/findings.ts';
import type { Candidate, Former } from '../proving/work.ts';
import type { SpentBudget } from '../round/spec.ts';
import type { SuccessionOutput } from '../succession/decision.ts';
import { FRESH_PROGRESS, type Progress, progressAfter, type SquadOutcome } from '../supervisor/progress.ts';
import { MOST_ACTIVE_SUPERVISORS } from './budget.ts';

export interface Squad {
  lineage: string;
  generation: number;
  progress: Progress;
}

/** A lineage's proven champion, with what its refutation found. */
export interface Finalist {
  lineage: string;
  champion: Candidate;
  findings: Finding[];
  formers?: Former[];
  reportRef: string | null;
}

export interface Wave {
  queue: Squad[];
  active: { lineage: string; generation: number; isCulled: boolean }[];
  /** Settled runs that succession has yet to grade. */
  ungraded: SquadOutcome[];
  finalists: Finalist[];
  /** Findings that any squad repaired, finalist or not. They cross lineages only at consolidation. */
  proven: Finding[];
  /** Runs that captured nothing. They run again at `resume`. */
  deferred: Squad[];
  /** Arms that the stop-guard or the limit on generations holds. They are graded again at `resume`. */
  held: { outcome: SquadOutcome; isPaused: boolean; reason: string }[];
  /** They start over at `resume`, if no other lineage is left. */
  culled: Squad[];
  cutBy: SpentBudget | null;
}

export const NO_WAVE: Wave = {
  queue: [],
  active: [],
  ungraded: [],
  finalists: [],
  proven: [],
  deferred: [],
  held: [],
  culled: [],
  cutBy: null,
};

export const firstWave = (lineages: string[]): Wave => ({
  ...NO_WAVE,
  queue: lineages.map((lineage) => ({ lineage, generation: 0, progress: FRESH_PROGRESS })),
});

export const hasFreeSlot = ({ queue, active, cutBy }: Wave): boolean =>
  queue.length > 0 && cutBy === null && active.length < MOST_ACTIVE_SUPERVISORS;

/** Another lineage's pause does not hold up one that the user has reprieved, or whose champion only findings stand against. */
export const isOwedTurn = ({ progress }: Squad): boolean => progress.isReprieved === true || progress.step === 'refute';

export function afterSquad(wave: Wave, outcome: SquadOutcome): Wave {
  const { status, progress, reportRef } = outcome;
  const lineage = outcome.place.lineage ?? '';
  const rest = { ...wave, active: wave.active.filter((squad) => squad.lineage !== lineage) };
  if (status === 'culled') return { ...rest, culled: [...wave.culled, squadAfter(outcome)] };
  if (status === 'handed-over') return { ...rest, queue: [squadAfter(outcome), ...wave.queue] };
  const finalist =
    status === 'complete' && progress.champion
      ? [{ lineage, champion: progress.champion, findings: progress.findings, formers: progress.formers, reportRef }]
      : [];
  // A spent total outranks a spent window, since resuming does not renew it.
  const cutBy = wave.cutBy === 'window' ? (outcome.cutBy ?? 'window') : (wave.cutBy ?? outcome.cutBy);
  if (isStillToRun(outcome)) return { ...rest, cutBy, queue: [squadAfter(outcome), ...wave.queue] };
  const proven = [
    ...wave.proven,
    ...progress.findings.filter((finding) => isProven(finding) && !wave.proven.some(({ id }) => id === finding.id)),
  ];
  return { ...rest, cutBy, proven, ungraded: [...wave.ungraded, outcome], finalists: [...wave.finalists, ...finalist] };
}

/** A successor that the budget cut before its first round has had no turn, so it is not graded as unmoved. */
const isStillToRun = ({ status, place, progress }: SquadOutcome): boolean =>
  status === 'cut' && (progress.rounds.at(-1)?.generation ?? place.generation) < place.generation;

/** Takes in succession's decision on the first ungraded run. */
export function afterGrading(wave: Wave, { decision, successor, reason }: SuccessionOutput): Wave {
  const [outcome, ...ungraded] = wave.ungraded;
  const rest = { ...wave, ungraded };
  if (!outcome || decision === 'closed' || decision === 'retired') return rest;
  if (successor)
    return { ...rest, queue: [...wave.queue, { ...squadAfter(outcome), generation: successor.generation }] };
  if (outcome.progress.isReprieved) return { ...rest, queue: [...wave.queue, squadAfter(outcome)] };
  if (decision === 'deferred') return { ...rest, deferred: [...wave.deferred, squadAfter(outcome)] };
  return { ...rest, held: [...wave.held, { outcome, isPaused: decision === 'paused', reason }] };
}

/** With a winner no successor is minted, but the barrier still waits for the squads that the window cut. */
export const requeueCutSquads = (wave: Wave): Wave => ({
  ...wave,
  queue: [...wave.ungraded.filter(({ status }) => status === 'cut').map(squadAfter), ...wave.queue],
  ungraded: wave.ungraded.filter(({ status }) => status !== 'cut'),
});

export function reopenWave(wave: Wave): Wave {
  const queue = [...wave.queue, ...wave.deferred];
  const ungraded = [...wave.ungraded, ...wave.held.map(({ outcome }) => outcome)];
  const reopened = { ...wave, queue, ungraded, cutBy: null, deferred: [], held: [] };
  const isNoneLeft = queue.length + ungraded.length + wave.finalists.length === 0;
  return isNoneLeft ? { ...reopened, queue: wave.culled, culled: [] } : reopened;
}

export const squadAfter = (outcome: SquadOutcome): Squad => ({
  lineage: outcome.place.lineage ?? '',
  generation: outcome.place.generation,
  progress: progressAfter(outcome),
});
