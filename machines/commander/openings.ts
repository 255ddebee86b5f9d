import type { Project } from './plan.ts';

/** What is opened to confined jobs, by a plan's `sandbox` key or by options. */
export type Openings = Project['sandbox'];

export function allOpenings(...given: (Partial<Openings> | undefined)[]): Required<Openings> {
  const all = (key: keyof Openings): string[] => [...new Set(given.flatMap((each) => each?.[key] ?? []))];
  return { writable: all('writable'), readable: all('readable'), env: all('env'), network: all('network') };
}
