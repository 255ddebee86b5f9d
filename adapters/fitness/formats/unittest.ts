import { takeLast } from './line-parts.ts';
import { emptyRun, type FindRuns, NO_SUMMARY, type PrintedRun, quoteFailure } from './test-count.ts';

const RAN = /^Ran (\d+) tests? in [\d.]+s$/;
const OUTCOME = /^(?:OK|FAILED|NO TESTS RAN)(?: \(.*\))?$/;
const DOTS = /^[.FEsxu]+$/;
const START = /(?:^|(?<=\.\.\. ))(\w+) \(([\w.]+)\)(?: \.\.\. |$)/g;
const NOT_COUNTED = /(?:^|^\S.* \.\.\. )(?:skipped ['"]|expected failure$)/;
const PROBLEM = /^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S+)(?: \(([\w.]+)\))?/;
const HOOK = /\.(?:setUp|tearDown)(?:Class|Module)$/;

/** A test's start with -v, and otherwise its character among the dots. */
interface Mark {
  line: number;
  name?: string;
  isCounted: boolean;
}

export const findUnittestRuns: FindRuns = (lines, { text }) => {
  const runs: PrintedRun[] = [];
  const marks: Mark[] = [];
  const problems: number[] = [];
  let running: Mark | undefined;
  for (const [index, line] of lines.entries()) {
    if (DOTS.test(line)) {
      const [passed, other] = [true, false].map((isCounted) => ({ line: index, isCounted })) as [Mark, Mark];
      for (const dot of line) marks.push(dot === '.' ? passed : other);
    }
    for (const [, method = '', owner] of line.includes(' (') ? line.matchAll(START) : []) {
      running = { line: index, name: nameOf(method, owner), isCounted: true };
      if (!HOOK.test(running.name ?? '')) marks.push(running);
    }
    if (running && NOT_COUNTED.test(line)) running.isCounted = false;
    if (PROBLEM.test(line) && lines[index - 1]?.startsWith('=====')) problems.push(index);

    const ran = RAN.exec(lines[index - 1] ?? '')?.[1];
    if (!ran || !OUTCOME.test(line)) continue;
    runs.push(countRun(lines, index, Number(ran), marks, problems));
    running = undefined;
  }
  const stray = marks.find(({ name, line }) => name && line > (runs.at(-1)?.end ?? -1));
  if (stray && text.includes('unittest')) runs.push({ ...emptyRun(stray.line, lines.length), unfinished: NO_SUMMARY });
  return runs;
};

/** Before Python 3.11, the brackets hold only the class. */
const nameOf = (method: string, owner = ''): string => (owner.endsWith(`.${method}`) ? owner : `${owner}.${method}`);

function countRun(lines: string[], end: number, ran: number, marks: Mark[], problems: number[]): PrintedRun {
  const said = (words: string) => Number(new RegExp(`(?:\\(|, )${words}=(\\d{1,15})`).exec(lines[end] ?? '')?.[1] ?? 0);
  const problemCount = said('failures') + said('errors') + said('unexpected successes');
  const [own, titles] = [takeLast(marks, ran), takeLast(problems, problemCount)];
  const run = emptyRun(Math.min(own.length === ran ? (own[0]?.line ?? end) : end, titles[0] ?? end, end - 1), end);
  for (const title of titles) quoteFailure(run, lines, title, /^(?:=====|Ran \d)/);

  // Each failed subtest has a title of its own, and a failed hook has one without being a test.
  const failed = new Set(
    titles
      .map((title) => PROBLEM.exec(lines[title] ?? '') ?? [])
      .map(([, method = '', owner]) => nameOf(method, owner)),
  );
  const hooks = [...failed].filter((name) => HOOK.test(name)).length;
  run.surplus = hooks;
  run.skipped = said('skipped') + said('expected failures');
  run.failed = failed.size || problemCount || Number(lines[end]?.startsWith('FAILED'));

  const passed = own.filter(({ name = '', isCounted }) => isCounted && !failed.has(name));
  if (own.length === ran && own.every(({ name }) => name)) {
    const isTest = (name: string) => !HOOK.test(name) && !name.startsWith('unittest.loader.');
    run.names = { passed: passed.flatMap(({ name }) => name ?? []), failed: [...failed].filter(isTest) };
    run.passed = passed.length;
  } else {
    // A skipped class or subtest is among the skips but not among the tests, so this can come out too low.
    const least = ran - run.skipped - (run.failed - hooks);
    run.passed = least > 0 ? least : passed.length;
  }
  return run;
}
