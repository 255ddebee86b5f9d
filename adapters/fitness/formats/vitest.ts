import { countOf, withoutEndings } from './line-parts.ts';
import { emptyRun, type FindRuns, NO_SUMMARY, type PrintedRun, quoteFailure } from './test-count.ts';

const OPENING = /^ (?:RUN|DEV) {2}v\d+\.\d+/;
const TEST = /^ ([✓×]) (\S.*)$/;
const MEASURE = / (?:\d+ms|\((?:retry|repeat) x\d+\)|\d+ MB heap used)$/;
const PROGRESS = /^(?: [✓×❯↓] |[·x*-]+$)/;
const OUTCOMES = ['passed', 'failed', 'expected fail', 'skipped', 'todo'];

interface OpenRun {
  run: PrintedRun;
  unloaded: number;
  hasBegun: boolean;
}

/** Only the verbose reporter names every test. */
export const findVitestRuns: FindRuns = (lines, { text }) => {
  const runs: PrintedRun[] = [];
  const open: OpenRun[] = [];
  for (const [index, line] of lines.entries()) {
    if (OPENING.test(line)) open.push({ run: emptyRun(index), unloaded: 0, hasBegun: false });
    const current = open.at(-1);
    if (!current) continue;
    current.hasBegun ||= PROGRESS.test(line);
    const [, mark, name] = TEST.exec(line) ?? [];
    if (name?.includes(' > '))
      current.run.names[mark === '✓' ? 'passed' : 'failed'].push(withoutEndings(name, MEASURE));
    if (/^ +× /.test(line)) quoteFailure(current.run, lines, index, /^(?! +→ )/);
    if (line.startsWith(' ❯ ') && line.includes('(0 test)')) current.unloaded += 1;
    if (!/^ +Tests {2}\S/.test(line) || !lines[index - 1]?.startsWith(' Test Files  ')) continue;
    open.pop();
    runs.push(finish(current, lines, index));
  }
  const begun = open.filter(({ hasBegun }) => hasBegun && !text.includes('vitest bench'));
  return runs.concat(begun.map(({ run }) => ({ ...run, end: lines.length, unfinished: NO_SUMMARY })));
};

/** vitest explains failures on standard error, away from its run. */
export const findVitestQuotes: FindRuns = (lines) => {
  const quotes: PrintedRun[] = [];
  for (const [index, line] of lines.entries()) {
    const last = quotes.at(-1);
    if (/^⎯+ Failed (?:Tests|Suites) /.test(line)) quotes.push({ ...emptyRun(index), isQuote: true });
    else if (last && /^⎯+\[\d+\/\d+\]⎯$/.test(line)) last.end = index;
  }
  return quotes;
};

function finish({ run, unloaded }: OpenRun, lines: string[], end: number): PrintedRun {
  const [files = '', tests = ''] = [lines[end - 1], lines[end]];
  const hasErrors = lines.slice(end + 1, end + 3).some((line) => /^ +Errors {2}\d/.test(line));
  const passed = countOf(tests, 'passed') + countOf(tests, 'expected fail');
  const failed = Math.max(countOf(tests, 'failed') + unloaded, countOf(files, 'failed'), Number(hasErrors));
  const isCutShort = (line: string) =>
    OUTCOMES.reduce((sum, word) => sum + countOf(line, word), 0) < Number(/\((\d+)\)$/.exec(line)?.[1]);
  const unfinished = isCutShort(files) || isCutShort(tests) ? 'some of its tests gave no result' : undefined;
  const names = run.names.passed.length <= passed ? run.names : { passed: [], failed: [] };
  const surplus = failed - countOf(tests, 'failed') - unloaded;
  return { ...run, passed, failed, skipped: countOf(tests, 'skipped'), surplus, names, unfinished, end };
}
