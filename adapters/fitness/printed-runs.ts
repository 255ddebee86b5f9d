import type { TallyFormat } from '../../machines/round/tally.ts';
import { qualified } from './formats/line-parts.ts';
import { FORMATS, type Format } from './formats/table.ts';
import { countTap } from './formats/tap.ts';
import type { Invocation, PrintedRun, TestCount } from './formats/test-count.ts';

const LABEL = /^([^\s#:]\S{0,200}(?: [^\s:]\S{0,100})?): /;

export interface Run extends TestCount {
  format: TallyFormat;
}

type Found = PrintedRun & Run;

/** The runs that a command made itself, without those that its tests printed. */
export function findPrintedRuns(stdout: string[], stderr: string[], invocation: Invocation): Run[] {
  const [printed, logged] = [findUnlabelled(stdout, invocation), findUnlabelled(stderr, invocation)];
  const row = soleRunner(invocation);
  const only =
    row &&
    (row.usesStderr ? logged : printed).filter(({ format, isQuote }) => format === row.format && !isQuote).at(-1);
  if (only) return [only];
  return [...ownRuns(stdout, printed, invocation, true), ...ownRuns(stderr, logged, invocation, false)];
}

export const soleRunner = ({ sole = '' }: Invocation): Format | undefined =>
  FORMATS.find(({ once }) => once?.test(sole));

/** Some lines are known by their end, so the runs behind labels have to be out of the way. */
function findUnlabelled(stream: string[], invocation: Invocation): Found[] {
  const withRuns = [...byLabel(stream)].filter(([, lines]) => findAll(lines, invocation).length > 0);
  const labels = new Set<string | undefined>(withRuns.map(([label]) => label));
  const lines = labels.size === 0 ? stream : stream.map((line) => (labels.has(LABEL.exec(line)?.[1]) ? '' : line));
  return findAll(lines, invocation);
}

function findAll(stream: string[], invocation: Invocation): Found[] {
  const [text, lines] = [stream.join('\n'), [...stream]];
  return FORMATS.filter(({ sign }) => sign.test(text)).flatMap(({ format, find }) => {
    const runs = find(lines, invocation).map((run) => ({ ...run, format }));
    for (const run of outermost(runs.filter(({ unfinished }) => !unfinished))) erase(lines, run);
    return runs;
  });
}

function outermost(runs: Found[]): Found[] {
  let reached = -1;
  return runs
    .toSorted((a, b) => a.start - b.start || b.end - a.end)
    .filter(({ start, end }) => {
      if (start <= reached) return false;
      reached = end;
      return true;
    });
}

const erase = (lines: string[], { start, end }: PrintedRun): string[] => lines.fill('', start, end + 1);

function ownRuns(stream: string[], found: Found[], invocation: Invocation, mayBeTap: boolean, label?: string): Run[] {
  const own = outermost(found);
  const runs: Run[] = own.filter(({ format, isQuote }) => format !== 'tap' && !isQuote);
  const rest = [...stream];
  for (const run of own) if (run.format !== 'tap') erase(rest, run);
  // Behind a label, "ok 1" alone is more likely a line of some log.
  const isTap = mayBeTap && (!label || rest.some((line) => /^(?:TAP version \d+|1\.\.\d+)$/.test(line)));
  const tap = isTap && countTap(rest);
  if (tap) runs.push({ ...tap, format: 'tap' });
  if (label) return runs.map((run) => labelled(run, label));

  for (const run of own) erase(rest, run);
  const behindLabels = [...byLabel(rest)].flatMap(([name, lines]) =>
    ownRuns(lines, findAll(lines, invocation), invocation, mayBeTap, name),
  );
  return runs.concat(behindLabels);
}

/** `pnpm -r`, Turborepo and Lerna interleave the lines of their packages, each behind a label and a colon. */
function byLabel(lines: string[]): Map<string, string[]> {
  const streams = new Map<string, string[]>();
  for (const line of lines) {
    const [whole, label] = LABEL.exec(line) ?? [];
    if (!whole || !label || line.length === whole.length) continue;
    const stream = streams.get(label) ?? [];
    stream.push(line.slice(whole.length));
    streams.set(label, stream);
  }
  // A lone line is a message, as in "last run: 1 failed in 0.2s".
  return new Map([...streams].filter(([, stream]) => stream.length > 1 || stream[0]?.startsWith('TAP ')));
}

function labelled(run: Run, label: string): Run {
  const below = (names: string[]) => names.map((name) => qualified(label, name));
  return { ...run, names: { passed: below(run.names.passed), failed: below(run.names.failed) } };
}
