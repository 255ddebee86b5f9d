import type { SeatProgram } from './programs.ts';
import type { Price } from './usage.ts';

export type Tier = 'lead' | 'breadth' | 'advisor';

export interface Seat {
  /** `01` to `10`. */
  unit: string;
  tier: Tier;
}

const seats = (tier: Tier, ...units: string[]): Seat[] => units.map((unit) => ({ unit, tier }));

/** Campaign law: neither roster can be configured. */
export const ROSTERS = {
  fleet: [...seats('lead', '01', '02', '03', '04'), ...seats('breadth', '05', '06', '07', '08', '09', '10')],
  advisors: seats('advisor', '01', '02'),
};

export type RosterName = keyof typeof ROSTERS;

export const tierOf = (roster: RosterName, unit: string): Tier => (ROSTERS[roster][Number(unit) - 1] as Seat).tier;

export interface Occupant {
  model: string;
  effort?: string;
  /** Only where the user has seated it. */
  program?: SeatProgram;
  price?: Price;
}

/** Who takes each seat. A run stores this when it starts, so no later release changes its fleet half way. */
export type Models = Record<Tier | 'supervisor', Occupant>;

export const STANDARD_MODELS: Models = {
  lead: { model: 'gpt-5.6-sol', effort: 'high' },
  breadth: { model: 'gpt-5.6-luna', effort: 'xhigh' },
  advisor: { model: 'gpt-5.6-sol', effort: 'xhigh' },
  supervisor: { model: 'opus' },
};

/** A user seats every model or none. */
export const isStandard = ({ lead }: Models): boolean => lead.program === undefined;
