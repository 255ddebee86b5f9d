import { type FinalResults, Parser, type Result } from 'tap-parser';
import type { TestCount } from './test-count.ts';

const IS_TAP = /^(?:TAP version \d+$|1\.\.\d+(?:\s*$|\s+#)|(?:not )?ok \d+(?: |$))/;
const STRUCTURE = /^(?: {4}){0,64}(?:(?:not )?ok(?: (?!\s*\t)|$)|\d+\.\.\d+(?:$|\s+#)|# Subtest\b|[{}]$|bail out!)/i;
const POINT = /^( *(?:not )?ok)(?: \d+(?= |$))?/;
const PLAN = /^\d+\.\.\d+/;
const KEPT_CHARACTERS = 400;

/** Undefined when the output is not TAP. Several runs in one log, as from `npm test --workspaces`, are added up. */
export function countTap(lines: string[]): TestCount | undefined {
  if (!lines.some((line) => IS_TAP.test(line))) return undefined;
  const count: TestCount = { passed: 0, failed: 0, topLevel: [] };
  for (const run of splitRuns(keepStructure(lines))) {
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
