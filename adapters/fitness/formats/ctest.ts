import { addTest, emptyRun, type FindRuns, NO_SUMMARY, type PrintedRun, quoteFailure } from './test-count.ts';

const RESULT = /^ *(?:\d+\/\d+ +)?Test +#(\d+): (.*?) \.+(?: {3}|[\w ]*\*{3})([A-Z].*)$/;
const SUMMARY = /^(?:\d+% tests passed|No tests were found)/;
const NOT_COUNTED = /^(?:Skipped|Not Run \(Disabled\))/;

interface Project {
  start: number;
  /** By number, since `--repeat` reports a test more than once. */
  results: Map<string, { name: string; status: string; line: number }>;
  hasBegun: boolean;
}

/** A test that could not be run, as when its program is missing, has failed. */
export const findCtestRuns: FindRuns = (lines) => {
  const runs: PrintedRun[] = [];
  const open: Project[] = [];
  for (const [index, line] of lines.entries()) {
    if (line.startsWith('Test project ')) {
      // One with no tests says so on the other stream.
      if (open.at(-1)?.hasBegun === false) open.pop();
      open.push({ start: index, results: new Map(), hasBegun: false });
    }
    const project = open.at(-1);
    if (!project) continue;
    project.hasBegun ||= /^ +Start +\d+: /.test(line);
    const [, number, name = '', status = ''] = RESULT.exec(line) ?? [];
    if (number) project.results.set(number, { name, status, line: index });
    if (!SUMMARY.test(line)) continue;
    open.pop();
    runs.push(countProject(project, lines, index));
  }
  const begun = open.filter(({ hasBegun }) => hasBegun);
  return runs.concat(begun.map((each) => ({ ...countProject(each, lines, lines.length), unfinished: NO_SUMMARY })));
};

function countProject({ start, results }: Project, lines: string[], end: number): PrintedRun {
  const run = emptyRun(start, end);
  for (const { name, status, line } of results.values()) {
    if (NOT_COUNTED.test(status)) continue;
    addTest(run, status.startsWith('Passed'), name);
    if (!status.startsWith('Passed')) quoteFailure(run, lines, line, /^ +Start +\d+: |^\d+% tests passed/);
  }
  return run;
}
