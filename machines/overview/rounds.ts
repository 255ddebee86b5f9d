import type { RoundEvent } from '../round/events.ts';
import type { RoundKind, UnitResult } from '../round/result.ts';
import { ROSTERS } from '../round/roster.ts';
import type { CampaignOverview, RoundOverview, UnitOverview } from './overview.ts';

type Started = Extract<RoundEvent, { type: 'round.started' }>;
export type RoundProgress = Exclude<Extract<RoundEvent, { round: string }>, Started>;

const REVIEWS: RoundKind[] = ['recon', 'judge', 'refute', 'advise'];
const WITHDRAWN = {
  status: 'CULLED',
  reason: 'Its round was called off.',
  tally: null,
  candidate: null,
  lines: 0,
} as const;

/** Whether its units give opinions, not code. */
export const isReview = ({ kind }: Pick<RoundOverview, 'kind'>): boolean => REVIEWS.includes(kind);

export const findRound = ({ round, squads }: CampaignOverview, key: string): RoundOverview | undefined =>
  [round, ...squads.map((squad) => squad.round)].find((each) => each?.key === key) ?? undefined;

export const openRound = ({ round: key, kind, place, roster }: Started): RoundOverview => ({
  key,
  kind,
  place,
  clock: 'open',
  deadline: null,
  units: ROSTERS[roster].map(({ unit }) => ({ unit, state: 'launching', result: null })),
  champion: null,
});

export function advanceRound(round: RoundOverview, event: RoundProgress): RoundOverview {
  switch (event.type) {
    case 'round.deadline':
      return { ...round, deadline: event.at };
    case 'round.armed':
      return { ...round, clock: 'armed', deadline: event.cullAt };
    case 'round.warned':
      return { ...round, clock: 'warned' };
    case 'round.cut':
      return { ...round, clock: 'cut', deadline: null };
    case 'round.ended':
      return { ...event.ranking.reduce(withResult, round), clock: 'ended', deadline: null, champion: event.champion };
    case 'round.withdrawn': {
      const culled = round.units.filter(({ result }) => !result).map(({ unit }) => ({ ...WITHDRAWN, unit }));
      return { ...culled.reduce(withResult, round), clock: 'ended', deadline: null };
    }
    case 'unit.started':
      return withUnit(round, event.unit, { state: 'running' });
    case 'unit.held':
      return withUnit(round, event.unit, { state: 'held' });
    case 'unit.returned':
      return withUnit(round, event.unit, { state: 'scoring' });
    case 'unit.scored':
      return withResult(round, event);
  }
}

const withResult = (round: RoundOverview, { unit, status, reason, tally, candidate, lines }: UnitResult) =>
  withUnit(round, unit, { state: 'done', result: { unit, status, reason, tally, candidate, lines } });

const withUnit = (round: RoundOverview, unit: string, change: Partial<UnitOverview>): RoundOverview => ({
  ...round,
  units: round.units.map((each) => (each.unit === unit ? { ...each, ...change } : each)),
});
