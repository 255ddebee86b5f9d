import { countOf, takeLast, withoutEndings } from './line-parts.ts';
import { emptyRun, type FindRuns, NO_SUMMARY, type PrintedRun, quoteFailure } from './test-count.ts';

const SUMMARY = /^ {2}\d+ passing \(\d+[a-z]+\)$/;
const PASSED = / {2}[✔✓√] (.*)/s;
const FAILED = /^ {2,}\d+\) (.*)/s;
const MEASURE = /(?: \(\d+ms\)|: \d+ms)$/;
const LISTED = /^ {2}\d+\) /;
const TITLE_LINES = 4;

export const MOCHA_NON_TEST = /"(?:before|after) (?:all|each)" hook|Uncaught error outside test suite/;

interface Mark {
  line: number;
  name: string;
}

/** Names have no suite, since nothing tells a suite's title from what a test printed. */
export const findMochaRuns: FindRuns = (lines, { text }) => {
  const runs: PrintedRun[] = [];
  const [passes, failures]: [Mark[], Mark[]] = [[], []];
  let unlisted = 0;
  /** A failure's message may quote a whole run, and ends at its stack. */
  let isQuoting = false;
  for (const [index, line] of lines.entries()) {
    const last = runs.at(-1);
    if (last && unlisted > 0 && line.startsWith(`  ${last.failed - unlisted + 1}) `)) {
      quoteFailure(last, lines, index, LISTED);
      last.end = index;
      last.surplus += Number(lines.slice(index, index + TITLE_LINES).some((title) => MOCHA_NON_TEST.test(title)));
      unlisted -= 1;
      isQuoting = true;
    } else if (last && isQuoting) {
      last.end = index;
      isQuoting = !/^ {6}at /.test(line);
    } else if (SUMMARY.test(line)) {
      const run = countRun(lines, index, passes, failures);
      runs.push(run);
      unlisted = run.failed;
    } else if (unlisted === 0) {
      const [passed, failed] = [PASSED.exec(line)?.[1], FAILED.exec(line)?.[1]];
      if (passed) passes.push({ line: index, name: withoutEndings(passed, MEASURE) });
      else if (failed) failures.push({ line: index, name: withoutEndings(failed, MEASURE) });
    }
  }
  const [stray] = passes;
  if (stray && runs.length === 0 && /\bmocha\b/.test(text))
    runs.push({ ...emptyRun(stray.line, lines.length), unfinished: NO_SUMMARY });
  return runs;
};

function countRun(lines: string[], end: number, passes: Mark[], failures: Mark[]): PrintedRun {
  const failing = lines.slice(end + 1, end + 3).find((line) => /^ {2}\d+ failing$/.test(line)) ?? '';
  const [passed, failed] = [countOf(lines[end] ?? '', 'passing'), countOf(failing, 'failing')];
  const [ownPasses, ownFailures] = [takeLast(passes, passed), takeLast(failures, failed)];
  const skipped = countOf(/^ {2}\d+ pending$/.exec(lines[end + 1] ?? '')?.[0] ?? '', 'pending');
  const run = { ...emptyRun(end), passed, failed, skipped };
  if (ownPasses.length < passed || ownFailures.length < failed) return run;

  run.start = Math.min(ownPasses[0]?.line ?? end, ownFailures[0]?.line ?? end);
  // Ticks that are left over were printed by the tests, and so may be some of those that were taken.
  if (passes.length > 0) return run;
  const names = (marks: Mark[]) => marks.map(({ name }) => name).filter((name) => !MOCHA_NON_TEST.test(name));
  return { ...run, names: { passed: names(ownPasses), failed: failures.length > 0 ? [] : names(ownFailures) } };
}
