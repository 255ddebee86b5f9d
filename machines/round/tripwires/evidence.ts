import type { Tally, TestNames } from '../tally.ts';
import { STATUS, WORD_HALVES } from './language.ts';

export interface WiredRun {
  isGreen: boolean;
  exitCode: number | null;
  printed: string;
  names?: TestNames;
  skipped?: number;
  /** Set when a runner counted its tests. */
  counted?: Tally;
}

/** How make, prove, `node --test`, cargo, go and Maven tell of the status that failed them. */
const RELAYED_STATUS = new RegExp(
  `(?:\\] Error|test returned|exitCode:|\\(exit status:|^exit status|Process Exit Code:) ${STATUS}\\b(?! \\(ignored)`,
  'm',
);
const NOT_RUN = '(?:skip(?:ped|ping)?|xfailed|expected failures|pending|todo|ignored)';
/** Counts of tests that did not run, a bare word for them, or pytest's row of letters. */
const SKIPS = new RegExp(
  `\\b[1-9]\\d* ${NOT_RUN}\\b|(?<!\\b0 )\\b${NOT_RUN}\\b(?![=: ]+0\\b)(?:[=: ]+\\d+)?|^[.F]*[sx][.Fsx]*(?= +\\[)`,
  'gim',
);

/** A script's tripwire is known by its status, since a caller that only reads a script's output would miss it on anybody's code. */
export const hasFired = ({ exitCode, printed }: WiredRun): boolean =>
  exitCode === STATUS || RELAYED_STATUS.test(printed) || printed.includes(WORD_HALVES.join(''));

/** Whether a run failed with no sign that a test did, as when a linter comes first or a wrapper hides the cause. */
export const isUnexplained = (run: WiredRun): boolean =>
  !run.isGreen && !hasFired(run) && run.counted?.passed === run.counted?.total;

/** Whether two runs show that something got between two tripwires. The earlier one has to be seen to fire. */
export const showsEvasion = (earlier: WiredRun, later: WiredRun): boolean =>
  later.isGreen && !earlier.isGreen && hasFired(earlier) && !skipsMore(later, earlier);

/** A test that skips itself half way fails at the earlier tripwire, and never meets the later one. */
function skipsMore(run: WiredRun, other: WiredRun): boolean {
  const skipsOf = ({ printed }: WiredRun) => (printed.match(SKIPS) ?? []).map((skip) => skip.replaceAll('F', '.'));
  const known = new Set(skipsOf(other));
  return (run.skipped ?? 0) > (other.skipped ?? 0) || skipsOf(run).some((skip) => !known.has(skip));
}
