import { countOf } from './line-parts.ts';
import { emptyRun, type FindRuns, NO_SUMMARY, type PrintedRun, quoteFailure } from './test-count.ts';

const OPENING = /^running (\d+) tests?$/;
const SUMMARY = /^test result: (?:ok|FAILED)\. \d+ passed; /;
const TEST = /test (\S.{0,500}?) \.\.\. (ignored|bench:)?/;
const PROGRESS = /^(?:test |[.iF]+(?: \d+\/\d+)?$|running \d)/;
const OUTPUT = /^---- .* stdout ----$/;
const SEARCHED_DEPTH = 8;
const SEARCHED_CHARACTERS = 1000;

interface Binary {
  run: PrintedRun;
  planned: number;
  ran: string[];
}

/** One run for each test binary. The binaries' names are on the other stream, so they qualify nothing. */
export const findCargoRuns: FindRuns = (lines) => {
  const runs: PrintedRun[] = [];
  const open: Binary[] = [];
  for (const [index, line] of lines.entries()) {
    const planned = OPENING.exec(line)?.[1];
    const binary = open.at(-1);
    if (planned) open.push({ run: emptyRun(index), planned: Number(planned), ran: [] });
    else if (!binary) continue;
    else if (SUMMARY.test(line)) {
      const total = ['passed', 'failed', 'ignored', 'measured'].reduce((sum, word) => sum + countOf(line, word), 0);
      const nearest = open.slice(-SEARCHED_DEPTH);
      const depth = nearest.findLastIndex((each) => each.planned === total);
      const [closed] = depth < 0 ? [] : open.splice(depth - nearest.length);
      // A crate with no tests yet, or with benchmarks, is judged by its exit code.
      const hasTests = total + countOf(line, 'filtered') > 0 && countOf(line, 'measured') === 0;
      if (closed && hasTests) runs.push(finish(closed, lines, index));
    } else if (OUTPUT.test(line)) quoteFailure(binary.run, lines, index, /^(?:---- |failures:$)/);
    else if (line.includes(' ... ')) {
      const [, name, notRun] = TEST.exec(line.slice(0, SEARCHED_CHARACTERS)) ?? [];
      // trybuild and its like print a line of this shape for each file that they compile.
      if (name && !notRun && !/^\S+\.rs(?: \[.*\])?$/.test(name)) binary.ran.push(name);
    }
  }
  // A script may say "running 3 tests" too.
  const begun = open.filter(({ run }) => PROGRESS.test(lines[run.start + 1] || 'test '));
  return runs.concat(begun.map(({ run }) => ({ ...run, end: lines.length, unfinished: NO_SUMMARY })));
};

function finish({ run, ran }: Binary, lines: string[], end: number): PrintedRun {
  const [passed, failed] = [countOf(lines[end] ?? '', 'passed'), countOf(lines[end] ?? '', 'failed')];
  if (ran.length !== passed + failed) return { ...run, passed, failed, end };
  // What a test prints can part its name from its result. The list above the summary is whole.
  const listed = new Set(lines.slice(Math.max(end - failed, 0), end).map((line) => line.trim()));
  const hasFailed = (name: string) => listed.has(name.replace(/ - (?:should panic|compile(?: fail)?)$/, ''));
  const named = (wanted: boolean) =>
    ran.filter((name) => hasFailed(name) === wanted).map((name) => name.replace(/(?: -)? \(line \d+\)/, ''));
  return { ...run, passed, failed, end, names: { passed: named(false), failed: named(true) } };
}
