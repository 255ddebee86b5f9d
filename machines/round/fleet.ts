import type { SolPass } from '../arbiter/machine.ts';
import type { UnitReport, UnitState } from './protocol.ts';
import type { UnitResult } from './result.ts';
import type { Entry, RoundSpec, SpentBudget } from './spec.ts';

/** A unit may finish past this, but its task is flagged as too large. */
export const UNIT_TOKEN_LIMIT = 200_000;

export interface RoundContext {
  spec: RoundSpec;
  units: Record<string, UnitState>;
  results: UnitResult[];
  oversized: string[];
  /** When the latest unit started, which the round timeout counts from. */
  launchedAt: number;
  cutoff: number | null;
  /** From a deadline that passed unwatched to the restart that moved it. What finished in between is still late. */
  overtime: { from: number; to: number } | null;
  pass: SolPass | null;
  warnedAt: number | null;
  heldSince: number | null;
  waitedMs: number;
  refusedBy: SpentBudget | null;
  closedAt: number;
}

const unitsIn = ({ units }: Pick<RoundContext, 'units'>, ...states: UnitState[]): string[] =>
  Object.keys(units)
    .filter((unit) => states.includes(units[unit] as UnitState))
    .sort();

export const unfinishedUnits = (context: RoundContext): string[] => unitsIn(context, 'launching', 'held', 'running');

export const isEveryUnitScored = ({ units }: RoundContext): boolean =>
  Object.values(units).every((state) => state === 'scored');

export function fleetState(context: Pick<RoundContext, 'units'>): 'held' | 'launching' | 'running' {
  if (unitsIn(context, 'held').length > 0) return 'held';
  return unitsIn(context, 'launching').length > 0 ? 'launching' : 'running';
}

export function moveUnit(context: RoundContext, unit: string, state: UnitState, at: number): Partial<RoundContext> {
  const units = { ...context.units, [unit]: state };
  const launchedAt = state === 'running' ? Math.max(context.launchedAt, at) : context.launchedAt;
  // After a restart a unit tells its wait from the beginning, and what came before the last launch is already counted.
  const heldSince = context.heldSince ?? Math.max(at, launchedAt);
  if (fleetState({ units }) === 'held') return { units, launchedAt, heldSince };
  return {
    units,
    launchedAt,
    heldSince: null,
    waitedMs: context.waitedMs + Math.max(at - (context.heldSince ?? at), 0),
  };
}

/** A unit that finished late is culled, even if nobody was watching at the deadline. */
export function entryInTime(
  context: RoundContext,
  { entry, left, at }: Extract<UnitReport, { type: 'UNIT_RETURNED' }>,
): Entry {
  const { cutoff, overtime, pass } = context;
  const isLate = (cutoff !== null && at > cutoff) || (overtime !== null && at > overtime.from && at < overtime.to);
  if (entry && !isLate) return entry;
  if (pass)
    return { failure: 'CULLED', reason: `It was unfinished at the deadline that the pass of unit ${pass.unit} set.` };
  const work = entry && 'candidate' in entry ? entry : left;
  return { failure: 'TIMEOUT', reason: 'It was unfinished at the round timeout.', ...(work && { left: work }) };
}
