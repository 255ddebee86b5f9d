import type { RoundOverview, UnitOverview } from '../../machines/overview/overview.ts';
import { advanceRound, openRound, type RoundProgress } from '../../machines/overview/rounds.ts';
import type { RoundEvent } from '../../machines/round/events.ts';
import { ROSTERS, type Tier } from '../../machines/round/roster.ts';
import type { SeatedFleet } from '../../machines/round/seating.ts';
import type { Timed } from '../../machines/time.ts';

export interface UnitLog {
  model: string;
  startedAt: number | null;
  returnedAt: number | null;
  scoredAt: number | null;
  tokens: number;
  oversized: boolean;
  dropped: string[];
}

/** A round's overview, with the times and the ranking that a timeline needs. */
export interface RoundLog {
  type: 'round';
  overview: RoundOverview;
  startedAt: number;
  lastEventAt: number;
  units: Map<string, UnitLog>;
  /** Best first. Null until the round has ended. */
  ranking: string[] | null;
  marks: { kind: 'pass' | 'warning' | 'cull' | 'timeout'; at: number; units: string[] }[];
}

export const modelIn = (fleet: SeatedFleet | null, tier: Tier): string =>
  tier === 'breadth' ? (fleet?.breadth.model ?? 'Luna') : (fleet?.lead.model ?? 'Sol');

export function startRoundLog(
  event: Timed<Extract<RoundEvent, { type: 'round.started' }>>,
  fleet: SeatedFleet | null,
): RoundLog {
  const units = ROSTERS[event.roster].map(({ unit, tier }): [string, UnitLog] => [
    unit,
    {
      model: modelIn(fleet, tier),
      startedAt: null,
      returnedAt: null,
      scoredAt: null,
      tokens: 0,
      oversized: false,
      dropped: [],
    },
  ]);
  const times = { startedAt: event.time, lastEventAt: event.time };
  return { type: 'round', overview: openRound(event), ...times, units: new Map(units), ranking: null, marks: [] };
}

export function recordInRound(log: RoundLog, event: Timed<RoundProgress>): void {
  log.overview = advanceRound(log.overview, event);
  log.lastEventAt = event.time;
  const unit = 'unit' in event ? log.units.get(event.unit) : undefined;
  if (event.type === 'unit.started' && unit) unit.startedAt = event.at;
  if (event.type === 'unit.returned' && unit) {
    const { at, tokens, oversized, dropped } = event;
    Object.assign(unit, { returnedAt: at, tokens: unit.tokens + tokens, oversized, dropped });
  }
  if (event.type === 'unit.scored' && unit)
    Object.assign(unit, { scoredAt: event.time, dropped: event.dropped ?? unit.dropped });
  if (event.type === 'round.armed') log.marks.push({ kind: 'pass', at: event.at, units: [event.unit] });
  if (event.type === 'round.warned') log.marks.push({ kind: 'warning', at: event.time, units: [] });
  if (event.type === 'round.cut')
    log.marks.push({ kind: event.cause === 'culled' ? 'cull' : 'timeout', at: event.time, units: event.units });
  if (event.type === 'round.ended') log.ranking = event.ranking.map(({ unit }) => unit);
}

/** Best first, or in unit order while the round is open. */
export const rankedUnits = ({ overview, units, ranking }: RoundLog): (UnitOverview & UnitLog)[] =>
  overview.units
    .map((unit) => ({ ...unit, ...(units.get(unit.unit) as UnitLog) }))
    .sort((a, b) => (ranking ? ranking.indexOf(a.unit) - ranking.indexOf(b.unit) : 0));
