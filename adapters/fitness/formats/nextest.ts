import { countOf } from './line-parts.ts';
import { emptyRun, type FindRuns, NO_SUMMARY, type PrintedRun, quoteFailure } from './test-count.ts';

const OPENING = /^ {4}Starting \d+ tests? across /;
const SUMMARY = /^ {5}Summary \[[^\]]*\] (\d+)(\/\d+)? tests? run: /;
const RESULT =
  /^ {0,10}(?:TRY \d+ )?(PASS|LEAK|FAIL|TIMEOUT|ABORT|SIG[A-Z]+) \[[ \d.s]+\] (?:\([ \d/─]+\) )?(\S+ \S+)$/;

export const findNextestRuns: FindRuns = (lines) => {
  const runs: PrintedRun[] = [];
  let run: PrintedRun | undefined;
  // A test that is tried again keeps its last result.
  let results = new Map<string, boolean>();
  for (const [index, line] of lines.entries()) {
    if (OPENING.test(line)) {
      run = { ...emptyRun(index, lines.length), unfinished: NO_SUMMARY };
      runs.push(run);
      results = new Map();
    }
    if (!run) continue;
    const [, status, name] = RESULT.exec(line) ?? [];
    if (name) results.set(name, status === 'PASS' || status === 'LEAK');
    if (name && !results.get(name)) quoteFailure(run, lines, index, RESULT);

    const [, total, cutShort] = SUMMARY.exec(line) ?? [];
    if (!total) continue;
    const passed = countOf(line, 'passed');
    const named = (wanted: boolean) => [...results.keys()].filter((each) => results.get(each) === wanted);
    Object.assign(run, { passed, failed: Math.max(Number(total) - passed, 0), end: index });
    run.unfinished = cutShort && 'it was cancelled';
    // A profile may list failures only.
    if (passed > 0 && named(true).length === passed) run.names = { passed: named(true), failed: named(false) };
    run = undefined;
  }
  return runs;
};
