import type { TallyFormat, TestNames } from '../../../machines/round/tally.ts';

/** The tests of a run. Skipped and todo tests are in neither number, so skipping a test lowers the total. */
export interface TestCount {
  passed: number;
  failed: number;
  /** Tests that were skipped or expected to fail, where the code under test could bring that about. */
  skipped: number;
  /** How many of the failures, such as a hook's, will be no test once they are mended. */
  surplus: number;
  /** Empty where the output would not name these tests once they pass. What is no test has no name. */
  names: TestNames;
  /** Names of the passed tests that stand outside any suite, where a whole file may stand too. */
  topLevel: string[];
  failures: string[];
  /** Why the run did not reach its end. */
  unfinished?: string;
  /** The runner that wrote a TAP or JUnit report, if that shows. */
  producer?: TallyFormat;
}

/** A run, with its first and last line in the log. */
export interface PrintedRun extends TestCount {
  start: number;
  end: number;
  /** These lines are no run, but a runner's account of failures, which may quote one. */
  isQuote?: boolean;
}

/** What is known of a command, beside its output. */
export interface Invocation {
  /** The command, and the package scripts that it announced. */
  text: string;
  /** The one program that the command runs, with its arguments, if it is that simple. */
  sole?: string;
  /** Whether jest was made to list every test. */
  isJestVerbose: boolean;
}

export type FindRuns = (lines: string[], invocation: Invocation) => PrintedRun[];

export const NO_SUMMARY = 'it printed no summary';

const QUOTED_FAILURES = 8;
const FAILURE_CHARACTERS = 700;
const FAILURE_LINES = 20;

export const emptyCount = (): TestCount => ({
  passed: 0,
  failed: 0,
  skipped: 0,
  surplus: 0,
  names: { passed: [], failed: [] },
  topLevel: [],
  failures: [],
});

export const emptyRun = (start: number, end = start): PrintedRun => ({ ...emptyCount(), start, end });

export function addTest(count: TestCount, hasPassed: boolean, name?: string): void {
  const outcome = hasPassed ? 'passed' : 'failed';
  count[outcome] += 1;
  if (name) count.names[outcome].push(name);
}

/** A suite can fail with no failed test in it, as when a hook throws. */
export function addFailedSuite(count: TestCount): void {
  count.failed += 1;
  count.surplus += 1;
}

export const addUp = (counts: TestCount[]): TestCount => ({
  passed: counts.reduce((sum, { passed }) => sum + passed, 0),
  failed: counts.reduce((sum, { failed }) => sum + failed, 0),
  skipped: counts.reduce((sum, { skipped }) => sum + skipped, 0),
  surplus: counts.reduce((sum, { surplus }) => sum + surplus, 0),
  names: { passed: counts.flatMap(({ names }) => names.passed), failed: counts.flatMap(({ names }) => names.failed) },
  topLevel: counts.flatMap(({ topLevel }) => topLevel),
  failures: counts.flatMap(({ failures }) => failures).slice(0, QUOTED_FAILURES),
  unfinished: counts.find(({ unfinished }) => unfinished)?.unfinished,
});

/** Keeps the start of the first few failures. */
export function noteFailure({ failures }: TestCount, describe: () => string): void {
  if (failures.length < QUOTED_FAILURES) failures.push(describe().trim().slice(0, FAILURE_CHARACTERS));
}

/** Quotes a line and the next few, up to one that starts something else. */
export function quoteFailure(count: TestCount, lines: string[], index: number, next: RegExp): void {
  noteFailure(count, () => {
    const after = lines.slice(index + 1, index + 1 + FAILURE_LINES);
    const end = after.findIndex((line) => next.test(line));
    return [lines[index], ...(end < 0 ? after : after.slice(0, end))].join('\n');
  });
}
