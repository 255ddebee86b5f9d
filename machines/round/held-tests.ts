import type { Reading, Tally, Verdict } from './tally.ts';

/** What the base showed of a suite that may be red. A run of it is judged as if it had only the tests that passed there. */
export interface HeldTests {
  /** Passed in every run. Empty where the runner only counts. */
  passing: string[];
  /** Passed once the failing test was out of their way. They may not fail, but may still be kept from running. */
  blocked: string[];
  /** Failed in some run. */
  failing: string[];
  /** How many have to pass. */
  count: number;
  /** Nothing may go wrong but those of `failing`. */
  isStrict?: boolean;
}

export type SuiteRun = Verdict & { exitCode: number | null };

export const countOf = ({ tally, reached }: Verdict): Tally | undefined =>
  [tally ?? reached].find((count) => count?.format !== 'exit');

/** Such as a file that does not load, whose tests then have no result. */
export const hasUnnamedFailures = (run: Verdict): boolean => {
  const count = countOf(run);
  return !count || count.total - count.passed > (run.names?.failed.length ?? 0);
};

export const isNamed = ({ passing, blocked }: HeldTests): boolean => passing.length + blocked.length > 0;

/** Takes runs of the base, runs with the failing test out of the way, and a run of the command that is to pass. */
export function heldIn(ofBase: Verdict[], ofDetour: Verdict[], fitness?: Verdict): HeldTests | undefined {
  const failing = new Set([...ofBase, ...ofDetour].flatMap(({ names }) => names?.failed ?? []));
  const passing = new Set(alwaysPassed(ofBase).filter((name) => !failing.has(name)));
  const blocked = alwaysPassed(ofDetour).filter((name) => !failing.has(name) && !passing.has(name));
  const held = { passing: [...passing], blocked, failing: [...failing], count: Math.max(passing.size, 1) };
  if (isNamed(held)) return held;
  if (failing.size > 0) return undefined;
  // A bare count must also rise by the failures that are to be mended, or each of them would hide a broken test.
  const mended = new Set(fitness && titlesOf(fitness));
  const counts = ofBase.map((run) => (countOf(run)?.passed ?? 0) + titlesOf(run).filter((it) => mended.has(it)).length);
  const count = Math.min(...counts);
  return count > 0 ? { ...held, count } : undefined;
}

function alwaysPassed(runs: Verdict[]): string[] {
  const [first = [], ...others] = runs.map(({ names }) => new Set(names?.passed));
  return [...first].filter((name) => others.every((passed) => passed.has(name)));
}

const titlesOf = ({ failures = [] }: Verdict): string[] => failures.map((text) => text.replace(/\n.*|\d+/gs, ''));

/** The tests that failed by name, and may not. */
export function brokenIn({ passing, blocked, failing, isStrict }: HeldTests, { names }: Verdict): string[] {
  const listed = new Set(isStrict ? failing : [...passing, ...blocked]);
  return (names?.failed ?? []).filter((name) => listed.has(name) !== Boolean(isStrict));
}

/** The run with only the held tests in it, or nothing where it failed as a whole. `flaky` ones count as passed. */
export function heldReading(held: HeldTests, run: SuiteRun, flaky: string[] = []): Reading | undefined {
  const count = countOf(run);
  if (!count || (held.isStrict && run.status !== 'GREEN' && count.passed === count.total)) return undefined;
  if (held.isStrict && hasUnnamedFailures(run)) return undefined;
  const { passed: ran = [], failed: red = [] } = run.names ?? {};
  const [reported, notHeld] = [new Set([...ran, ...red]), new Set(held.failing)];
  const unreached = hasUnnamedFailures(run) ? held.passing.filter((name) => !reported.has(name)) : [];
  const failed = [...brokenIn(held, run).filter((name) => !flaky.includes(name)), ...unreached];
  // Capped, so that tests which are not held move no count.
  const passed = Math.min(count.passed + flaky.length, Math.max(held.count - failed.length, 0));
  const lost = isNamed(held) ? failed.length : held.count - passed;
  const own = run.failures?.filter((text) => failed.some((name) => text.includes(name.split(/ > |::/).at(-1) ?? '')));
  return {
    exitCode: lost > 0 ? run.exitCode || 1 : 0,
    tally: { passed, total: passed + lost, metric: null, format: count.format },
    names: run.names && { passed: [...ran.filter((name) => !notHeld.has(name)), ...flaky], failed, excused: red },
    failures: own?.length ? own : run.failures,
  };
}
