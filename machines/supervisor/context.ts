import type { RoundClock } from '../arbiter/machine.ts';
import { countedFormat } from '../round/ranking.ts';
import type { Place, RoundKind } from '../round/result.ts';
import type { RoundOutcome, RoundSpec } from '../round/spec.ts';
import type { CampaignTask, CodeTask } from '../round/task.ts';
import { type Ending, type Progress, recordOf } from './progress.ts';
import type { Work } from './work.ts';

export const SL_LIMITS = { tokens: 250_000, ms: 40 * 60_000 } as const;

export interface SquadLimits {
  clock: RoundClock;
  repairs: number;
  fitnessTimeoutMs: number;
  gateTimeoutMs: number;
}

export interface SupervisorInput {
  contractRef: string;
  place: Place;
  limits: SquadLimits;
  progress: Progress;
}

export interface SupervisorContext extends SupervisorInput {
  /** What this SL has used. A fresh one starts at nothing. */
  sl: { startedAt: number | null; now: number; waitedMs: number; tokens: number; rounds: number };
  worstCaseMs: number | null;
  ending: Ending | null;
  reportRef: string | null;
}

/** Names the evidence folder and the contract of one effect. */
export interface Errand {
  key: string;
  contractRef: string;
  place: Place;
}

/** What a decision cost the SL or the CMDR that made it. */
export interface Cost {
  at: number;
  tokens: number;
  waitedMs: number;
}

export const squadFolder = ({ phase, lineage }: Place): string => `phases/${phase}/squads/${lineage}`;

export const generationFolder = (place: Place): string => `${squadFolder(place)}/g${place.generation}`;

export const numbered = (serial: number, name: string): string => `${String(serial).padStart(2, '0')}-${name}`;

export function errandOf({ place, contractRef, progress }: SupervisorContext, name: string): Errand {
  return { key: `${generationFolder(place)}/${numbered(progress.serial, name)}`, contractRef, place };
}

type WithoutContract<Task> = Task extends unknown ? Omit<Task, 'contractRef'> : never;
export type TaskOrder = WithoutContract<CampaignTask>;

export function specOf(
  { key, contractRef, place }: Errand,
  kind: RoundKind,
  task: TaskOrder,
  clock: RoundClock,
  medianRule: boolean,
): RoundSpec<CampaignTask> {
  const roster = kind === 'advise' ? 'advisors' : 'fleet';
  return {
    key,
    kind,
    place,
    roster,
    clock,
    medianRule: medianRule && task.type === 'code',
    task: { ...task, contractRef },
  };
}

export function codeTaskOf(
  { best, failure, findings, counted }: Work,
  rest: Pick<CodeTask, 'guidanceRef' | 'gated' | 'rivals'>,
): TaskOrder {
  return {
    type: 'code',
    start: best?.tree ?? null,
    failure,
    findings,
    counted: counted ?? countedFormat(best ? [best] : []),
    ...rest,
  };
}

/** The SL is only spent once it has commissioned something, or a lineage could be handed over for ever. */
export function isSlSpent({ sl }: SupervisorContext): boolean {
  const activeMs = sl.now - (sl.startedAt ?? sl.now) - sl.waitedMs;
  return sl.rounds > 0 && (sl.tokens >= SL_LIMITS.tokens || activeMs >= SL_LIMITS.ms);
}

/** Takes in one finished effect: its cost, and what it changed. */
export function advance(
  context: SupervisorContext,
  cost: Pick<Cost, 'at'> & Partial<Cost>,
  change: Partial<Progress>,
): SupervisorContext {
  const { sl, progress } = context;
  return {
    ...context,
    sl: {
      ...sl,
      startedAt: sl.startedAt ?? cost.at,
      now: cost.at,
      waitedMs: sl.waitedMs + (cost.waitedMs ?? 0),
      tokens: sl.tokens + (cost.tokens ?? 0),
    },
    progress: { ...progress, ...change, serial: progress.serial + 1 },
  };
}

export function advanceByRound(
  context: SupervisorContext,
  outcome: RoundOutcome,
  change: Partial<Progress>,
): SupervisorContext {
  const next = advance(context, outcome, {
    ...change,
    rounds: [...context.progress.rounds, recordOf(outcome, context.place)],
  });
  return { ...next, sl: { ...next.sl, rounds: next.sl.rounds + 1 } };
}
