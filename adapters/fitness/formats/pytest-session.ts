import type { TestNames } from '../../../machines/round/tally.ts';
import { countOf } from './line-parts.ts';
import { emptyRun, type Invocation, NO_SUMMARY, noteFailure, type PrintedRun } from './test-count.ts';

const LISTED = /^(PASSED|FAILED|ERROR|SUBFAIL(?:ED)?(?:\(.*?\)|\[.*?\])) (\S.*)$/;
const VERBOSE_XDIST = /^\[gw\d+\] (?:\[[ \d%/]+\] )?(PASSED|FAILED|ERROR) (.*)$/;
const VERBOSE_ID = /^[^\s:]+::\S/;
const VERBOSE_STATUS = /(?:^| )(PASSED|FAILED|ERROR)(?: +\[[ \d%/]+\])?$/;
const PROGRESS = /^(?:\S+\.\w+ )?([.FEsxXRu,-]+) +\[ *\d+%\]$/;
const INTERRUPTED = /^!+ (?:\S*Exit\b|KeyboardInterrupt|Interrupted)/;
const LIST_TITLE = '= short test summary info =';
const FAILURE_TITLE = /^_+ \S.* _+$/;
const MAY_HIDE_PASSES = /\s-[a-qs-z]*r|no-summary|PYTEST_ADDOPTS/;

export interface Session {
  start: number;
  /** Its own lines, without those of the sessions inside it. */
  own: number[];
}

/** Nothing for a session that only collected. */
export function countSession(
  { start, own }: Session,
  lines: string[],
  summaryLine: number | undefined,
  { sole = '' }: Invocation,
): PrintedRun[] {
  const texts = own.map((index) => lines[index] ?? '');
  const summary = summaryLine === undefined ? undefined : (lines[summaryLine] ?? '');
  if (summary?.includes(' collected')) return [];
  const [listed, verbose] = [listedNames(texts), verboseNames(texts)];
  const run = emptyRun(start, summaryLine ?? own.findLast((index) => isReport(lines[index] ?? '')) ?? start);
  quoteFailures(run, texts);

  if (summary) {
    run.passed = countOf(summary, 'passed');
    run.skipped = countOf(summary, 'skipped') + countOf(summary, 'xfailed') + countOf(summary, 'xpassed');
    run.failed = countOf(summary, 'failed') + countOf(summary, 'errors?');
  } else countWithoutSummary(run, texts, verbose.passed.length > 0 ? verbose : listed);
  if (texts.concat(lines[run.end + 1] ?? '').some((line) => INTERRUPTED.test(line)))
    run.unfinished = 'it was interrupted';

  // With no pass, the list does not show whether it would have had the passes.
  const listsPasses = run.passed > 0 || (/\bpytest\b/.test(sole) && !MAY_HIDE_PASSES.test(sole));
  const isWhole = ({ passed, failed }: TestNames) => passed.length === run.passed && passed.length + failed.length > 0;
  const names = [...(listsPasses ? [listed] : []), verbose].find(isWhole);

  // pytest counts a test again for each failed subtest, and when its teardown fails.
  const failed = new Set(listed.failed.length > 0 ? listed.failed : verbose.failed);
  const passed = names?.passed.filter((name) => !failed.has(name));
  if (failed.size > 0 && run.failed > 0) run.failed = failed.size;
  run.passed = passed?.length ?? run.passed;
  const isTest = (name: string) => name.includes('::');
  const hasCollected = !texts.some((line) => /^_+ ERROR collecting /.test(line));
  if (passed) run.names = { passed, failed: hasCollected ? [...failed].filter(isTest) : [] };
  return [run];
}

const isReport = (line: string): boolean => LISTED.test(line) || line.endsWith('%]');

/** -qq leaves the summary out, and some plugins replace it. */
function countWithoutSummary(run: PrintedRun, texts: string[], named: TestNames): void {
  const progress = texts.map((line) => PROGRESS.exec(line)).filter((match) => match !== null);
  const marks = progress.map((match) => match[1]).join('');
  run.passed = named.passed.length || marks.replace(/[^.]/g, '').length;
  run.skipped = marks.replace(/[^sxX]/g, '').length;
  run.failed = named.failed.length || marks.replace(/[^FE]/g, '').length;
  if (!texts.some((line) => line.endsWith('[100%]') || line.includes(LIST_TITLE))) run.unfinished = NO_SUMMARY;
}

function listedNames(texts: string[]): TestNames {
  const names: TestNames = { passed: [], failed: [] };
  const title = texts.findLastIndex((line) => line.includes(LIST_TITLE));
  for (const line of title < 0 ? [] : texts.slice(title)) {
    const [, status, rest = ''] = LISTED.exec(line) ?? [];
    if (status) names[status === 'PASSED' ? 'passed' : 'failed'].push(idIn(rest));
  }
  return names;
}

/** With -s or live logs, a test's output stands between its id and its result. */
function verboseNames(texts: string[]): TestNames {
  const names: TestNames = { passed: [], failed: [] };
  let id: string | undefined;
  for (const line of texts) {
    if (/^=+ (?:ERRORS|FAILURES|PASSES|short test)/.test(line)) break;
    const [, distributed, rest] = VERBOSE_XDIST.exec(line) ?? [];
    if (rest || VERBOSE_ID.test(line)) id = idIn(rest ?? line);
    const status = distributed ?? VERBOSE_STATUS.exec(line)?.[1];
    if (!status || !id) continue;
    names[status === 'PASSED' ? 'passed' : 'failed'].push(id);
    id = undefined;
  }
  return names;
}

/** An id ends at the first space after its file that is not among its parameters. */
function idIn(text: string): string {
  const line = `${text} `;
  const file = line.slice(0, `${line} - `.indexOf(' - ')).indexOf('::');
  const [space, bracket] = [line.indexOf(' ', file), line.indexOf('[', file)];
  return line.slice(0, bracket >= 0 && bracket < space ? line.indexOf('] ', bracket) + 1 || space : space);
}

/** A failure's title, and the lines that pytest marks as its cause. */
function quoteFailures(run: PrintedRun, texts: string[]): void {
  const failures: string[][] = [];
  for (const line of texts) {
    if (/^=+ PASSES /.test(line)) break;
    if (FAILURE_TITLE.test(line) && !line.startsWith('_ _'))
      failures.push([line.slice(line.indexOf(' '), line.lastIndexOf(' '))]);
    else if (/^(?:[E>] |\S+:\d+: )/.test(line)) failures.at(-1)?.push(line);
  }
  for (const failure of failures) noteFailure(run, () => failure.join('\n'));
}
