import type { RoundClock } from '../arbiter/machine.ts';
import type { Cost, Recorded, StepInput } from '../proving/setup.ts';
import type { Place } from '../round/result.ts';
import { numbered, squadFolder } from '../state-folder.ts';
import { type Ending, type Progress, recordOf } from './progress.ts';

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
  /** No successor can take up what this squad leaves. */
  isLastGeneration?: boolean;
}

export interface SupervisorContext extends SupervisorInput {
  /** What this SL has used. A fresh one starts at nothing. */
  sl: { startedAt: number | null; now: number; waitedMs: number; tokens: number; rounds: number };
  worstCaseMs: number | null;
  ending: Ending | null;
  reportRef: string | null;
}

export const generationFolder = (place: Place): string =>
  `${squadFolder(place.phase, place.lineage)}/g${place.generation}`;

export function stepInputOf({ place, contractRef, progress }: SupervisorContext, name: string): StepInput {
  return { key: `${generationFolder(place)}/${numbered(progress.serial, name)}`, contractRef, place };
}

/** The SL is only spent once it has commissioned something, or a lineage could be handed over for ever. */
export function isSlSpent({ sl }: SupervisorContext): boolean {
  const activeMs = sl.now - (sl.startedAt ?? sl.now) - sl.waitedMs;
  return sl.rounds > 0 && (sl.tokens >= SL_LIMITS.tokens || activeMs >= SL_LIMITS.ms);
}

/** Takes in one finished effect: its cost, and what it changed. */
export function advance(
  { sl, progress, place }: SupervisorContext,
  { output, change }: Recorded<Progress>,
): Pick<SupervisorContext, 'sl' | 'progress'> {
  const rounds = 'ranking' in output ? [recordOf(output, place)] : [];
  const { waitedMs = 0, tokens = 0 }: Partial<Cost> = output;
  const { isReprieved: _, ...stood } = progress;
  return {
    sl: {
      startedAt: sl.startedAt ?? output.at - waitedMs,
      now: output.at,
      waitedMs: sl.waitedMs + waitedMs,
      tokens: sl.tokens + tokens,
      rounds: sl.rounds + rounds.length,
    },
    progress: { ...stood, ...change, rounds: [...progress.rounds, ...rounds], serial: progress.serial + 1 },
  };
}
