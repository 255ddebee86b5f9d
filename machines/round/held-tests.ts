import { shellCommand } from '../shell-command.ts';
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
  /** A file that does not load, or a later step that fails, is a broken test too. */
  barsUnnamed?: boolean;
  /** So is any failing test that is not among `failing`. */
  barsUnknown?: boolean;
  /** Test files that do not compile whatever the failing test does, and would keep all others from running. */
  uncompiled?: string[];
}

export type SuiteRun = Verdict & { exitCode: number | null };

export const countOf = ({ tally, reached }: Verdict): Tally | undefined =>
  [tally ?? reached].find((count) => count?.format !== 'exit');

/** Of a red run. A bare exit code counts as one. */
export function failuresIn(run: Verdict): number {
  const count = countOf(run);
  return count ? count.total - count.passed : 1;
}

/** Such as a file that does not load, whose tests then have no result. */
export const hasUnnamedFailures = (run: Verdict): boolean => failuresIn(run) > (run.names?.failed.length ?? 0);

export const withoutFiles = (paths: string[], command: string): string =>
  paths.length > 0 ? `${shellCommand('rm', '-f', '--', ...paths)}\n${command}` : command;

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
export function brokenIn({ passing, blocked, failing, barsUnknown }: HeldTests, { names }: Verdict): string[] {
  const listed = new Set(barsUnknown ? failing : [...passing, ...blocked]);
  return (names?.failed ?? []).filter((name) => listed.has(name) !== Boolean(barsUnknown));
}

/** A case of a table is named by its values, which a fix may change. Each new case that passes stands for one that is gone. */
export function renamedIn({ passing, blocked, failing }: HeldTests, { names }: Verdict): string[] {
  const { passed: ran = [], failed: red = [] } = names ?? {};
  const [known, reported] = [new Set([...passing, ...blocked, ...failing]), new Set([...ran, ...red])];
  const tableOf = (name: string): string => name.replace(/\[.*\]$|(?<= > )(?:(?! > ).)*$/s, '').replace(/\d+/g, '');
  const arrived = ran.filter((name) => !known.has(name)).map(tableOf);
  return passing.filter((name) => {
    const index = reported.has(name) ? -1 : arrived.indexOf(tableOf(name));
    return index >= 0 && arrived.splice(index, 1);
  });
}

/** The run with only the held tests in it, or nothing where it failed as a whole. `flaky` ones count as passed. */
export function heldReading(held: HeldTests, run: SuiteRun, flaky: string[] = []): Reading | undefined {
  const count = countOf(run);
  if (!count) return undefined;
  const failsAfterTests = run.status !== 'GREEN' && count.passed === count.total;
  if (held.barsUnnamed && (failsAfterTests || hasUnnamedFailures(run))) return undefined;
  const { passed: ran = [], failed: red = [] } = run.names ?? {};
  const [reported, notHeld] = [new Set([...ran, ...red, ...renamedIn(held, run)]), new Set(held.failing)];
  const unreached = hasUnnamedFailures(run) ? held.passing.filter((name) => !reported.has(name)) : [];
  const failed = [...brokenIn(held, run).filter((name) => !flaky.includes(name)), ...unreached];
  // Capped, so that tests which are not held move no count.
  const passed = Math.min(count.passed + flaky.length, Math.max(held.count - failed.length, 0));
  const lost = isNamed(held) ? failed.length : held.count - passed;
  const own = run.failures?.filter((text) => failed.some((name) => text.includes(name.split(/ > |::/).at(-1) ?? '')));
  return {
    exitCode: lost > 0 ? run.exitCode || 1 : 0,
    tally: { passed, total: passed + lost, metric: null, format: count.format },
    names: run.names && {
      passed: [...ran.filter((name) => !notHeld.has(name)), ...flaky],
      failed,
      excused: red,
    },
    failures: own?.length ? own : run.failures,
  };
}

/** Takes held readings with and without the tests that a candidate adds. A failing test with a random name is new to both. */
export function failingAdditions({ failing }: HeldTests, own: Verdict, stood: Verdict): string[] {
  const onlyIn = (run: Verdict, { names }: Verdict): string[] => {
    const known = new Set([...failing, ...(names?.passed ?? []), ...(names?.excused ?? [])]);
    return run.names?.excused?.filter((name) => !known.has(name)) ?? [];
  };
  const added = onlyIn(own, stood);
  return added.length > onlyIn(stood, own).length ? added : [];
}
