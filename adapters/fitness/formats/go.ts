import { orUndefined } from '../../errors/or-undefined.ts';
import { qualified } from './line-parts.ts';
import { addTest, addUp, emptyRun, type FindRuns, NO_SUMMARY, type PrintedRun, quoteFailure } from './test-count.ts';

const START = /^(?:\S.*?)??=== RUN {3}(\S+)$/;
const RESULT = /--- (PASS|FAIL|SKIP): (\S{1,2000}) \(-?[\d.]+s\)$/;
const PACKAGE = /^(ok {2}|FAIL)\t(\S+)(?:\t| \[)/;
const NEXT_TEST = /^(?:=== RUN|--- |FAIL)/;
const SEARCHED_PACKAGES = 8;

interface Test {
  name: string;
  line: number;
  result?: string;
}

interface Package {
  start: number;
  tests: Test[];
  running: Map<string, Test>;
  end?: number;
}

/** One run for each package. A test and each of its subtests count, as they do for `go test` itself. */
export const findGoRuns: FindRuns = (lines) => [...findInText(lines), ...findInEvents(lines)];

function findInText(lines: string[]): PrintedRun[] {
  const packages: Package[] = [];
  function current(start: number): Package {
    const last = packages.at(-1);
    if (last && last.end === undefined) return last;
    const next: Package = { start, tests: [], running: new Map() };
    packages.push(next);
    return next;
  }

  for (const [index, line] of lines.entries()) {
    const started = line.includes('=== RUN') && START.exec(line)?.[1];
    const [, result, name = ''] = RESULT.exec(line) ?? [];
    if (started) {
      const [test, { tests, running }] = [{ name: started, line: index }, current(index)];
      tests.push(test);
      running.set(started, test);
    } else if (result) settle(packages, name, result);
    else if (PACKAGE.test(line)) current(index).end = index;
  }
  // With no -v, only failures have a line, and a green run would have no count.
  return packages.some(({ tests }) => tests.length > 0) ? packages.map((each) => countPackage(each, lines)) : [];
}

function settle(packages: Package[], name: string, result: string): void {
  const owner = packages.slice(-SEARCHED_PACKAGES).findLast(({ running }) => running.has(name));
  const test = owner?.running.get(name);
  if (!owner || !test) return;
  test.result = result;
  owner.running.delete(name);
  if (owner.end === undefined) return;
  // The test outlived the end of its package, so all since its start came from a `go test` that it ran.
  owner.end = undefined;
  while (packages.at(-1) !== owner) packages.pop();
  while (owner.tests.length > 0 && (owner.tests.at(-1)?.line ?? 0) > test.line) owner.tests.pop();
}

function countPackage({ start, tests, end }: Package, lines: string[]): PrintedRun {
  const run = emptyRun(start, end ?? lines.length);
  const [, status, path] = PACKAGE.exec(lines[run.end] ?? '') ?? [];
  for (const { name, line, result } of tests) {
    if (!result) run.unfinished = `${name.slice(0, 200)} started and gave no result`;
    else if (result !== 'SKIP') addTest(run, result === 'PASS', path && qualified(path, name));
    if (result === 'FAIL' || (!result && status === 'FAIL')) quoteFailure(run, lines, line, NEXT_TEST);
  }
  if (status === 'FAIL' && run.failed === 0) addTest(run, false);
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
