import type { SquadLimits } from './context.ts';

/** Generate, judge and refute. */
export const MANDATORY_ROUNDS = 3;

/** The mandatory rounds, reconnaissance, integration and every repair. */
export const mostRounds = (repairs: number): number => MANDATORY_ROUNDS + 2 + repairs;

/** A Sol can pass at the last moment, and the last unit be scored after the cull. */
export const longestRoundMs = ({ clock, fitnessTimeoutMs }: SquadLimits): number =>
  clock.timeoutMs + clock.cullAfterMs + fitnessTimeoutMs;

/** So many rounds, and the two runs of the local gate. */
export const longestSquadMs = (limits: SquadLimits, rounds: number): number =>
  rounds * longestRoundMs(limits) + 2 * limits.gateTimeoutMs;
