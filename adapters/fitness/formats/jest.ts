import { countOf, indentOf, qualified, takeLast, withoutEndings } from './line-parts.ts';
import { addUp, emptyRun, type FindRuns, NO_SUMMARY, type PrintedRun, quoteFailure } from './test-count.ts';

const FILE = /^ ?(PASS|FAIL) {1,2}(\S.*)$/;
const TEST = /^ +([✓√✕×○✎]) (.*)$/;
const MEASURE = / \((?:[\d.]+ ?m?s|(?:[\d.]+ ?s, )?\d+ MB heap size)\)$/;
const PROBLEM = /^ {2}● (?!Console$)/;

export const findJestRuns: FindRuns = (lines, { text, isJestVerbose }) => {
  const runs: PrintedRun[] = [];
  const files: PrintedRun[] = [];
  /** The titles above the next test. It ends where the file's failures begin. */
  let tree: { indent: number; path: string }[] | undefined;
  let isRepeating = false;
  for (const [index, line] of lines.entries()) {
    const path = FILE.exec(line)?.[2];
    const file = files.at(-1);
    if (line.startsWith('Tests: ') && lines[index - 1]?.startsWith('Test Suites: ')) {
      runs.push(countRun(lines, index, files, isJestVerbose || /--verbose(?!=false)/.test(text)));
      [tree, isRepeating] = [undefined, false];
    } else if (isRepeating || line === 'Summary of all failing tests') isRepeating = true;
    else if (path) {
      files.push(emptyRun(index));
      tree = [{ indent: 0, path: withoutEndings(path, MEASURE).replace('./', '') }];
    } else if (file && line.startsWith('  ● ')) {
      tree = undefined;
      if (line.endsWith('● Test suite failed to run')) file.failed = 1;
      if (PROBLEM.test(line)) quoteFailure(file, lines, index, /^(?: {2}● |\S)/);
    } else if (file && tree && line.startsWith('  ') && line.trim()) {
      const indent = indentOf(line);
      while ((tree.at(-1)?.indent ?? 0) >= indent) tree.pop();
      const [, mark = '', name = ''] = TEST.exec(line) ?? [];
      const parent = tree.at(-1)?.path;
      if (!mark) tree.push({ indent, path: qualified(parent, line.trim()) });
      else if (!'○✎'.includes(mark))
        file.names['✓√'.includes(mark) ? 'passed' : 'failed'].push(qualified(parent, withoutEndings(name, MEASURE)));
    }
  }
  const stray = files.find(({ start }) => start > (runs.at(-1)?.end ?? -1) && lines[start]?.includes('PASS'));
  if (stray && /\bjest\b/.test(text)) runs.push({ ...emptyRun(stray.start, lines.length), unfinished: NO_SUMMARY });
  return runs;
};

function countRun(lines: string[], end: number, files: PrintedRun[], isVerbose: boolean): PrintedRun {
  const [suites = '', tests = ''] = [lines[end - 1], lines[end]];
  const own = takeLast(files, countOf(suites, 'failed') + countOf(suites, 'passed'));
  const { names, failures, failed: unloaded } = addUp(own);
  const passed = countOf(tests, 'passed');
  const failed = Math.max(countOf(tests, 'failed') + unloaded, countOf(suites, 'failed'));
  const run = { ...emptyRun(own[0]?.start ?? end - 1, end), passed, failed, failures };
  run.surplus = failed - countOf(tests, 'failed');
  // jest lists the tests of a lone file unasked, and would stop once a candidate adds a second file.
  return (isVerbose || own.length > 1) && names.passed.length <= passed ? { ...run, names } : run;
}
