import { qualified } from './line-parts.ts';
import { addFailedSuite, addTest, emptyRun, type FindRuns, type PrintedRun, quoteFailure } from './test-count.ts';
import { isScriptPath } from './whole-files.ts';

const SYMBOL = /[✔✖﹣⚠▶] /;
const DURATION = / \([\d.e-]+ms\)( # |$)/;
const SUMMARY_LINES = 8;

interface Mark {
  line: number;
  indent: number;
  name: string;
  /** A test or suite with others in it has a title above them, and its result below. */
  kind: 'title' | 'passed' | 'failed' | 'uncounted';
}

/** Counts leaves, as in TAP. The runner's own total has their parent tests too. */
export const findNodeSpecRuns: FindRuns = (lines) => {
  const runs: PrintedRun[] = [];
  const marks: Mark[] = [];
  let isRepeating = false;
  for (const [index, line] of lines.entries()) {
    const last = runs.at(-1);
    const followsPlace = lines[index - 1]?.startsWith('test at ');
    isRepeating = line === '✖ failing tests:' || (isRepeating && (followsPlace || /^(?:test at | )/.test(line)));
    if (last && isRepeating) {
      last.end = index;
      if (followsPlace) quoteFailure(last, lines, index, /^\S/);
    } else if (/^ℹ tests \d+$/.test(line)) runs.push(countRun(lines, index, marks));
    else marks.push(...markIn(line, index));
  }
  return runs;
};

function markIn(text: string, line: number): Mark[] {
  const at = text.search(SYMBOL);
  if (at < 0) return [];
  const [symbol, rest] = [text[at], text.slice(at + 2)];
  const indent = at - text.slice(0, at).trimEnd().length;
  const duration = DURATION.exec(rest);
  if (!duration) return symbol === '▶' ? [{ line, indent, name: rest, kind: 'title' }] : [];
  const kind = duration[1] || symbol === '﹣' ? 'uncounted' : symbol === '✖' ? 'failed' : 'passed';
  return [{ line, indent, name: rest.slice(0, duration.index), kind }];
}

function countRun(lines: string[], start: number, marks: Mark[]): PrintedRun {
  const summary = lines.slice(start, start + SUMMARY_LINES);
  const said = (word: string) => Number(summary.find((line) => line.startsWith(`ℹ ${word} `))?.split(' ')[2]) || 0;
  const own: Mark[] = [];
  let missing = said('tests') + said('suites');
  for (let mark = marks.at(-1); mark; mark = marks.at(-1)) {
    const isTitleAbove = mark.kind === 'title' && mark.indent < (own.at(-1)?.indent ?? 0);
    if (missing === 0 && !isTitleAbove) break;
    if (mark.kind !== 'title') missing -= 1;
    own.push(mark);
    marks.pop();
  }
  const run = emptyRun(own.at(-1)?.line ?? start, start);
  countLeaves(own.reverse(), run);
  run.skipped = said('skipped') + said('todo');
  const hasFailed = said('fail') + said('cancelled') > 0;
  // A name with a line break has no mark, and an empty suite looks like a test.
  run.passed = Math.min(run.passed + (hasFailed ? 0 : missing), said('pass'));
  run.failed = Math.max(run.failed, Number(hasFailed));
  return run;
}

function countLeaves(marks: Mark[], run: PrintedRun): void {
  const parents: (Mark & { path: string; failedBefore: number })[] = [];
  for (const mark of marks) {
    const parent = parents.at(-1);
    const { name, kind, indent } = mark;
    const path = qualified(parent?.path, name);
    if (kind === 'title') parents.push({ ...mark, path, failedBefore: run.failed });
    else if (parent?.name === name && indent <= parent.indent + 1) {
      parents.pop();
      if (kind === 'failed' && run.failed === parent.failedBefore) addFailedSuite(run);
    } else if (kind !== 'uncounted') {
      addTest(run, kind === 'passed', kind === 'failed' && !parent && isScriptPath(name) ? undefined : path);
      if (kind === 'passed' && !parent) run.topLevel.push(name);
    }
  }
}
