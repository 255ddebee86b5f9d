type Runner = 'cargo' | 'nextest' | 'go' | 'pytest' | 'unittest' | 'jest' | 'vitest' | 'mocha' | 'node' | 'ctest';

export type TallyFormat = 'fitness' | 'tap' | 'junit' | 'exit' | Runner;

export interface Tally {
  passed: number;
  total: number;
  /** Set when a green run may count fewer, since some failures are no tests, such as a hook's. */
  leastTotal?: number;
  metric: number | null;
  /** Where the count came from, or its first part. An exit code alone counts as one test. */
  format: TallyFormat;
}

/** The tests of a run, by names that stay the same from run to run. They are too many for a snapshot. */
export interface TestNames {
  passed: string[];
  failed: string[];
  /** Of a suite that may be red: all that failed, held or not. */
  excused?: string[];
}

/** What a test command reported, before any rule is applied. */
export interface Reading {
  exitCode: number | null;
  tally: Tally | null;
  /** The first tests that failed, each with what the runner said about it. */
  failures?: string[];
  names?: TestNames;
  /** How many tests a runner left out of the tally, if any. */
  skipped?: number;
  /** What a run with marks for tripwires printed of them, in order. */
  marks?: string[];
  /** Every way in which it reported, where that may be more than the tally's. */
  formats?: TallyFormat[];
  /** Set when the output cannot be believed or has no count, whatever the tally says. */
  fault?: { status: 'BUILD_FAIL' | 'TIMEOUT' | 'CRASH' | 'NO_TALLY'; reason: string; reached?: Tally };
}

/** What a green run must show, beyond passing every test that it ran. */
export interface Expectation {
  exact?: number;
  atLeast?: number;
  /** How the trusted harness reports. A run that counts in another way, or not at all, is not believed. */
  format?: TallyFormat;
  metricAbove?: number;
  /** Tests that must be among those that passed. */
  names?: string[];
  /** Where tests moved, the words of the files and modules that they left and entered. A name may differ in these. */
  places?: string[];
}

export interface Verdict extends Pick<Reading, 'skipped' | 'marks'> {
  status: 'GREEN' | 'RED' | 'WRONG_TOTAL' | NonNullable<Reading['fault']>['status'];
  tally: Tally | null;
  /** What a run with no tally had counted. It is no result, but it shows how the tests report, and their least total. */
  reached?: Tally;
  failures?: Reading['failures'];
  names?: TestNames;
  /** One line for a person or a model. Empty when green. */
  reason: string;
}

export const formatTally = (tally: Tally): string => `pass=${tally.passed}/${tally.total}`;

/** A later run must count its tests as the baseline did, and count no fewer. */
export const expectationFrom = (baseline: Tally | null): Expectation =>
  baseline && baseline.format !== 'exit'
    ? { atLeast: baseline.leastTotal ?? baseline.total, format: baseline.format }
    : {};
