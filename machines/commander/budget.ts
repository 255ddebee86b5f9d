import { announcedTimeout, type RoundClock } from '../arbiter/machine.ts';
import { ROSTERS } from '../round/roster.ts';
import type { SpentBudget } from '../round/spec.ts';
import type { SquadLimits } from '../supervisor/context.ts';
import { longestRoundMs, longestSquadMs, MANDATORY_ROUNDS, mostRounds } from '../supervisor/schedule.ts';
import type { WorstCase } from './events.ts';
import type { Limits, Phase, Plan } from './plan.ts';

export const MOST_ACTIVE_SUPERVISORS = 4;

const FLEET = ROSTERS.fleet.length;
const ADVISORS = ROSTERS.advisors.length;
const HOUR_MS = 3_600_000;
const EVIDENCE_BYTES_PER_CALL = 200_000;
const SCORING_WORKSPACES = 4;

export type SolPassClock = Pick<RoundClock, 'warnAfterMs' | 'cullAfterMs'>;

/** `calls` counts calls of units. `tokens` counts those of every role. */
export interface Spend {
  calls: number;
  tokens: number;
  window: { openedAt: number; calls: number };
}

export const squadLimitsOf = (limits: Limits, solPassClock: SolPassClock): SquadLimits => ({
  clock: { ...announcedTimeout(limits.roundTimeout * 1000), ...solPassClock },
  repairs: limits.repairs,
  fitnessTimeoutMs: limits.fitnessTimeout * 1000,
  gateTimeoutMs: limits.gateTimeout * 1000,
});

/** Which budget, if any, leaves no room for so many more calls. */
export function spentBudget(
  spend: Spend,
  limits: Pick<Limits, 'calls' | 'tokens' | 'window' | 'windowCalls'>,
  calls: number,
  now: number,
): SpentBudget | null {
  if (spend.calls + calls > (limits.calls ?? Number.POSITIVE_INFINITY)) return 'calls';
  if (spend.tokens >= (limits.tokens ?? Number.POSITIVE_INFINITY)) return 'tokens';
  // A window admits its first round however short it is, or the campaign could never move.
  if (spend.window.calls === 0) return null;
  const isOutOfCalls = spend.window.calls + calls > (limits.windowCalls ?? Number.POSITIVE_INFINITY);
  const isOutOfTime = now - spend.window.openedAt >= (limits.window ?? Number.POSITIVE_INFINITY) * 1000;
  return isOutOfCalls || isOutOfTime ? 'window' : null;
}

const batchesOf = (phase: Phase): number => Math.ceil(phase.lineages.length / MOST_ACTIVE_SUPERVISORS);
const harnessRoundsOf = (phase: Phase): number => (phase.harness.length > 0 ? 2 : 0);

const cleanCallsOf = ({ phases }: Pick<Plan, 'phases'>): number =>
  phases.reduce(
    (calls, phase) => calls + FLEET * (phase.lineages.length * MANDATORY_ROUNDS + harnessRoundsOf(phase)),
    ADVISORS,
  );

/** What the campaign needs after a phase, with no repair. Null is the final pass. */
export const callsAfter = ({ phases }: Plan, phase: string | null): number =>
  phase === null ? 0 : cleanCallsOf({ phases: phases.slice(phases.findIndex(({ id }) => id === phase) + 1) });

/** The total of `calls` that holds where the user gave none. */
export const defaultCallsOf = (plan: Plan): number => Math.max(3 * cleanCallsOf(plan), 100);

/** How long a phase can take with no repair at all. */
export const longestCleanPhaseMs = (phase: Phase, limits: SquadLimits): number =>
  harnessRoundsOf(phase) * longestRoundMs(limits) +
  batchesOf(phase) * longestSquadMs(limits, MANDATORY_ROUNDS) +
  2 * limits.gateTimeoutMs;

/** In bytes: what all workspaces share, and what each one adds. */
export interface DiskUse {
  shared: number;
  unit: number;
  check: number;
  /** How many have a workspace at once. */
  mostChecks: number;
}

/** For a worker that has measured nothing. */
export const copiesOf = (bytes: number): DiskUse => ({
  shared: bytes,
  unit: bytes,
  check: bytes,
  mostChecks: SCORING_WORKSPACES,
});

/** With every generation and repair that the total of calls allows, and every round run to its deadline. */
export function worstCaseOf(plan: Plan, limits: SquadLimits, disk: DiskUse): WorstCase {
  const { repairs, generations, calls: total = Number.POSITIVE_INFINITY } = plan.limits;
  const sum = (measure: (phase: Phase) => number): number =>
    plan.phases.reduce((all, phase) => all + measure(phase), 0);
  const harnessRounds = sum(harnessRoundsOf);
  const barriers = plan.phases.length + 1;
  // At each barrier: a synthesis and the repairs, beside the advisors.
  const commanderRounds = harnessRounds * (1 + repairs) + barriers * (1 + repairs);
  const squads = sum(({ lineages }) => lineages.length);
  const calls = Math.min(
    total,
    FLEET * (squads * generations * mostRounds(repairs) + commanderRounds) + ADVISORS * barriers,
  );
  const roundsMs = Math.min(
    sum(batchesOf) * generations * longestSquadMs(limits, mostRounds(repairs)) +
      commanderRounds * longestRoundMs(limits),
    (calls / FLEET) * longestSquadMs(limits, 1),
  );
  const ms = roundsMs + barriers * longestSquadMs(limits, 1);
  const widest = Math.min(Math.max(...plan.phases.map(({ lineages }) => lineages.length)), MOST_ACTIVE_SUPERVISORS);
  return {
    calls,
    cleanCalls: cleanCallsOf(plan),
    hours: Math.ceil(ms / HOUR_MS),
    diskBytes:
      disk.shared +
      widest * FLEET * disk.unit +
      Math.min(disk.mostChecks, widest * FLEET) * disk.check +
      calls * EVIDENCE_BYTES_PER_CALL,
  };
}
