export const SOL = 'gpt-5.6-sol';
export const LUNA = 'gpt-5.6-luna';

export interface Seat {
  /** `01` to `10`. */
  unit: string;
  model: typeof SOL | typeof LUNA;
  effort: 'high' | 'xhigh';
}

const seats = (units: string[], model: Seat['model'], effort: Seat['effort']): Seat[] =>
  units.map((unit) => ({ unit, model, effort }));

/** Campaign law: neither roster can be configured. */
export const ROSTERS = {
  fleet: [
    ...seats(['01', '02', '03', '04'], SOL, 'high'),
    ...seats(['05', '06', '07', '08', '09', '10'], LUNA, 'xhigh'),
  ],
  advisors: seats(['01', '02'], SOL, 'xhigh'),
} as const;

export type RosterName = keyof typeof ROSTERS;
