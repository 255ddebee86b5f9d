import { type FinalResults, Parser, type Result } from 'tap-parser';
import { noteFailure, type TestCount } from './test-count.ts';

const IS_TAP = /^(?:TAP version \d+$|1\.\.\d+(?:\s*$|\s+#)|(?:not )?ok \d+(?: |$))/;
const STRUCTURE = /^(?: {4}){0,64}(?:(?:not )?ok(?: (?!\s*\t)|$)|\d+\.\.\d+(?:$|\s+#)|# Subtest\b|[{}]$|bail out!)/i;
const POINT = /^( *(?:not )?ok)(?: \d+(?= |$))?/;
const PLAN = /^\d+\.\.\d+/;
const FAILED_POINT = /^ *not ok\b(?!.*# (?:todo|skip))/i;
const DIAGNOSTIC_LINES = 20;
const KEPT_CHARACTERS = 400;

/** Undefined when the output is not TAP. Several runs in one log, as from `npm test --workspaces`, are added up. */
export function countTap(lines: string[]): TestCount | undefined {
  const streams = lines.some((line) => IS_TAP.test(line)) ? [lines] : labelledStreams(lines);
  if (streams.length === 0) return undefined;
  const count: TestCount = { passed: 0, failed: 0, topLevel: [], failures: [] };
  for (const stream of streams) noteFailures(stream, count);
  for (const run of streams.flatMap((stream) => splitRuns(keepStructure(stream)))) {
    const parser = new Parser();
    const leaves = countLeaves(parser, count);
    for (const line of run) parser.write(`${line}\n`);
    parser.end();
    if (run.length === 0) count.unfinished ??= 'it printed no TAP plan';
    count.passed += leaves.passed;
    count.failed += leaves.failed;
  }
  return count;
}

/** `pnpm -r`, Turborepo and Lerna interleave the lines of their packages, each behind a label and a colon. */
function labelledStreams(lines: string[]): string[][] {
  const streams = new Map<string, string[]>();
  for (const line of lines) {
    const end = line.indexOf(': ');
    if (end < 0) continue;
    const [label, text] = [line.slice(0, end), line.slice(end + 2)];
    if (!streams.has(label) && /^TAP version \d+$/.test(text)) streams.set(label, []);
    streams.get(label)?.push(text);
  }
  return [...streams.values()];
}

function noteFailures(lines: string[], count: TestCount): void {
  for (const [index, line] of lines.entries()) {
    if (!FAILED_POINT.test(line)) continue;
    noteFailure(count, () => {
      const after = lines.slice(index + 1, index + 1 + DIAGNOSTIC_LINES);
      const end = after.findIndex((next) => STRUCTURE.test(next) || next.startsWith('#'));
      return [line, ...(end < 0 ? after : after.slice(0, end))].join('\n');
    });
  }
}

type Leaves = Pick<TestCount, 'passed' | 'failed'>;

function countLeaves(parser: Parser, whole: TestCount): Leaves {
  const leaves = { passed: 0, failed: 0 };
  let inner: Leaves | undefined;
  parser.on('child', (child: Parser) => {
    inner = countLeaves(child, whole);
  });
  parser.on('assert', (point: Result) => {
    const children = inner;
    inner = undefined;
    if (point.skip || point.todo) return;
    leaves.passed += children?.passed ?? Number(point.ok);
    // A suite can fail with no failed test in it, as when a hook throws.
    leaves.failed += Math.max(children?.failed ?? 0, Number(!point.ok));
    if (point.ok && !children && !parser.parent) whole.topLevel.push(point.name);
  });
  parser.on('complete', ({ bailout, plan, count }: FinalResults) => {
    leaves.passed += inner?.passed ?? 0;
    leaves.failed += inner?.failed ?? 0;
    if (bailout) whole.unfinished = `it bailed out${bailout === true ? '' : ` (${bailout})`}`;
    else if (plan.end === null) whole.unfinished ??= 'it printed no TAP plan';
    else if (plan.end !== count) whole.unfinished ??= `it planned ${plan.end} tests and reported ${count}`;
  });
  return leaves;
}

/**
 * Drops diagnostics and chatter, on which the parser is slow and can stall.
 * Test numbers go too, since Node 20 repeats them.
 */
function keepStructure(lines: string[]): string[] {
  const kept: string[] = [];
  let yamlIndent: string | undefined;
  let followsPoint = false;
  const editLast = (edit: (line: string) => string) => kept.push(edit(kept.pop() ?? ''));

  for (const line of lines) {
    // vitest does not indent the later lines of an error message.
    if (yamlIndent !== undefined && (line.startsWith(yamlIndent) || /^ *not ok/.test(kept.at(-1) ?? ''))) {
      const content = line.startsWith(yamlIndent) ? line.slice(yamlIndent.length) : '';
      if (content === '...') yamlIndent = undefined;
      // node:test prints a suite with nothing in it like a test.
      else if (content === "type: 'suite'" && /^ *ok\b/.test(kept.at(-1) ?? '') && kept.at(-2)?.includes('# Subtest'))
        editLast((point) => point.replace(/ok.*/, 'ok # SKIP'));
      continue;
    }
    yamlIndent = followsPoint ? /^( +)---$/.exec(line)?.[1] : undefined;
    // Before diagnostics, a brace ends the test's name and opens no block.
    if (yamlIndent !== undefined) editLast((point) => point.replace(/\{$/, '{.'));
    followsPoint = false;
    if (!STRUCTURE.test(line) && !line.startsWith('TAP version ')) continue;
    followsPoint = POINT.test(line);
    kept.push(shorten(line).replace(POINT, '$1'));
  }
  return kept;
}

/** A directive stands at the end of its line. */
function shorten(line: string): string {
  const short =
    line.length > 2 * KEPT_CHARACTERS ? line.slice(0, KEPT_CHARACTERS) + line.slice(-KEPT_CHARACTERS) : line;
  return short.replace(/[\u2028\u2029]/g, ' ');
}

function splitRuns(lines: string[]): string[][] {
  const runs: string[][] = [];
  let run: string[] | undefined;
  let hasPlan = false;
  for (const line of lines) {
    const isVersion = line.startsWith('TAP version ');
    const isPlan = PLAN.test(line);
    if (!run || isVersion || (isPlan && hasPlan)) {
      run = [];
      runs.push(run);
      hasPlan = false;
    }
    if (!isVersion) run.push(line);
    hasPlan ||= isPlan;
    if (isPlan && run.length > 1) run = undefined;
  }
  return runs;
}
