import { orUndefined } from '../../errors/or-undefined.ts';
import { qualified } from './line-parts.ts';
import {
  addFailedSuite,
  addTest,
  addUp,
  emptyRun,
  type FindRuns,
  NO_SUMMARY,
  type PrintedRun,
  quoteFailure,
} from './test-count.ts';

const START = /^(?:\S.*?)??=== RUN {3}(\S+)$/;
const RESULT = /--- (PASS|FAIL|SKIP): (\S{1,2000}) \(-?[\d.]+s\)$/;
const PACKAGE = /^(ok {2}|FAIL)\t(\S+)(?:\t| \[)/;
const CONTINUE = '=== CONT  ';
const NEXT_TEST = /^(?:=== RUN|--- |FAIL)/;
const SEARCHED_PACKAGES = 8;

interface Test {
  name: string;
  line: number;
  /** Where it went on after waiting for its turn. */
  resumed?: number;
  result?: string;
}

interface Package {
  start: number;
  tests: Test[];
  byName: Map<string, Test>;
  /** A test program has printed its last line. */
  isOver: boolean;
  end?: number;
}

/** One run for each package. A test and each of its subtests count, as they do for `go test` itself. */
export const findGoRuns: FindRuns = (lines) => findInText(lines).concat(findInEvents(lines));

function findInText(lines: string[]): PrintedRun[] {
  const packages: Package[] = [];
  function current(start: number): Package {
    const last = packages.at(-1);
    if (last && last.end === undefined) return last;
    const next: Package = { start, tests: [], byName: new Map(), isOver: false };
    packages.push(next);
    return next;
  }

  for (const [index, line] of lines.entries()) {
    const last = packages.at(-1);
    const started = line.includes('=== RUN') && START.exec(line)?.[1];
    const resumed = line.startsWith(CONTINUE) && last?.byName.get(line.slice(CONTINUE.length));
    if (started) start(current(index), started, index);
    else if (resumed) resumed.resumed ??= index;
    else if (PACKAGE.test(line)) Object.assign(current(index), { end: index, isOver: true });
    else if (last && (line === 'PASS' || line === 'FAIL')) last.isOver = true;
    else settle(packages, line);
  }
  // With no -v, only failures have a line, and a green run would have no count.
  return packages.some(({ tests }) => tests.length > 0) ? packages.map((each) => countPackage(each, lines)) : [];
}

function start({ tests, byName }: Package, name: string, line: number): void {
  // A test that runs its own program again starts twice.
  if (byName.has(name) && !byName.get(name)?.result) return;
  const test = { name, line };
  tests.push(test);
  byName.set(name, test);
}

/** The last result stands, since a test may log an earlier one. */
function settle(packages: Package[], line: string): void {
  const [, result, name] = RESULT.exec(line) ?? [];
  const isIndented = /^ +--- /.test(line);
  if (!name || (isIndented && !name.includes('/'))) return;
  const owner = packages.slice(isIndented ? -1 : -SEARCHED_PACKAGES).findLast(({ byName }) => byName.has(name));
  const test = owner?.byName.get(name);
  if (!owner || !test) return;
  test.result = result;
  if (!owner.isOver || isIndented) return;
  // The test outlived the end of a run, which it must have made itself.
  Object.assign(owner, { end: undefined, isOver: false });
  while (packages.at(-1) !== owner) packages.pop();
  const isInner = (other?: Test) =>
    other?.result && (owner.byName.get(other.name.split('/')[0] ?? '')?.line ?? 0) > (test.resumed ?? test.line);
  while (isInner(owner.tests.at(-1))) owner.tests.pop();
}

function countPackage({ start, tests, end }: Package, lines: string[]): PrintedRun {
  const run = emptyRun(start, end ?? lines.length);
  const [, status, path] = PACKAGE.exec(lines[run.end] ?? '') ?? [];
  for (const { name, line, result } of tests) {
    if (!result) run.unfinished = `${name.slice(0, 200)} started and gave no result`;
    else if (result === 'SKIP') run.skipped += 1;
    else addTest(run, result === 'PASS', path && qualified(path, name));
    if (result === 'FAIL' || (!result && status === 'FAIL')) quoteFailure(run, lines, line, NEXT_TEST);
  }
  if (status === 'FAIL' && run.failed === 0) addFailedSuite(run);
  if (!status) run.unfinished ??= NO_SUMMARY;
  return run;
}

/** `go test -json` wraps the same text, and interleaves its packages. */
function findInEvents(lines: string[]): PrintedRun[] {
  const isEvent = (line: string) => line.startsWith('{"Time":') || line.startsWith('{"Action":');
  const texts = new Map<unknown, string>();
  for (const line of lines.filter(isEvent)) {
    const event: { Package?: unknown; Output?: unknown } | undefined = orUndefined(() => JSON.parse(line));
    if (typeof event?.Output === 'string') texts.set(event.Package, (texts.get(event.Package) ?? '') + event.Output);
  }
  const runs = findInText([...texts.values()].join('\n').split('\n'));
  if (runs.length === 0) return [];
  return [{ ...addUp(runs), start: lines.findIndex(isEvent), end: lines.findLastIndex(isEvent) }];
}
