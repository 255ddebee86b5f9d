import { emptyRun, type FindRuns, type PrintedRun, quoteFailure } from './test-count.ts';

const ASKED_FOR = /--test-reporter[= ]['"]?dot\b/;
const ROW = /^[.X]{1,500}$/;

/** Anything may print dots, so the command has to name this reporter. It has a dot for suites and skips too. */
export const findNodeDotRuns: FindRuns = (lines, { text }) => {
  const runs: PrintedRun[] = [];
  for (const [index, line] of ASKED_FOR.test(text) ? lines.entries() : []) {
    const last = runs.at(-1);
    if (last && line.startsWith('✖ ')) quoteFailure(last, lines, index, /^\S/);
    if (!ROW.test(line)) continue;
    const run = last?.end === index - 1 ? last : emptyRun(index);
    if (run !== last) runs.push(run);
    const failed = line.replaceAll('.', '').length;
    Object.assign(run, { end: index, passed: run.passed + line.length - failed, failed: run.failed + failed });
  }
  return runs;
};
