export const SECONDS_IN = { h: 3600, m: 60, s: 1 } as const;
export const LONGEST_SECONDS = 20 * 24 * SECONDS_IN.h;
const DURATION = /^(?:(\d+(?:\.\d+)?)\s*h)?\s*(?:(\d+(?:\.\d+)?)\s*m(?:in)?)?\s*(?:(\d+(?:\.\d+)?)\s*s?)?$/i;

/** Seconds from `1200`, `20m` or `1h30m`. NaN for anything else. */
export function parseSeconds(value: string | number): number {
  if (typeof value === 'number') return value;
  const [whole, hours = 0, minutes = 0, seconds = 0] = (value.length < 40 && DURATION.exec(value.trim())) || [];
  return whole ? Number(hours) * SECONDS_IN.h + Number(minutes) * SECONDS_IN.m + Number(seconds) : Number.NaN;
}

export const DURATION_RULE = 'must be a time above 0 and under 20 days, such as 1200 (seconds), 20m or 1h30m';

/** An event as it is stored and delivered, with its time in epoch milliseconds. */
export type Timed<Event> = Event & { time: number };
