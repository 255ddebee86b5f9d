import { type FinalResults, Parser, type Result } from 'tap-parser';
import type { TallyFormat } from '../../../machines/round/tally.ts';
import { qualified } from './line-parts.ts';
import { MOCHA_NON_TEST } from './mocha.ts';
import { PLAN, STRUCTURE, tapRuns } from './tap-lines.ts';
import { emptyCount, emptyRun, type FindRuns, type PrintedRun, quoteFailure, type TestCount } from './test-count.ts';
import { isScriptPath } from './whole-files.ts';

const IS_TAP = /^(?:TAP version \d+$|1\.\.\d+(?:\s*$|\s+#)|(?:not )?ok \d+(?: |$))/;
const FAILED_POINT = /^ *not ok\b(?!.*# (?:todo|skip))/i;
const AFTER_DIAGNOSTICS = new RegExp(`^#|${STRUCTURE.source}`, 'i');

/** Undefined when the output is not TAP. Several runs in one log, as from `npm test --workspaces`, are added up. */
export function countTap(lines: string[]): TestCount | undefined {
  if (!lines.some((line) => IS_TAP.test(line))) return undefined;
  const count = { ...emptyCount(), producer: producerOf(lines) };
  for (const [index, line] of lines.entries())
    if (FAILED_POINT.test(line)) quoteFailure(count, lines, index, AFTER_DIAGNOSTICS);
  for (const run of tapRuns(lines)) {
    const parser = new Parser();
    const leaves = countLeaves(parser, count);
    for (const line of run) parser.write(`${line}\n`);
    parser.end();
    if (run.length === 0) count.unfinished ??= 'it printed no TAP plan';
    count.passed += leaves.passed;
    count.failed += leaves.failed;
  }
  // Where a point is an assertion, as in tape, a failed one may be worded differently or be gone once it passes.
  if (!count.producer) count.names.failed = [];
  return count;
}

/** Where whole runs begin and end, so that what their tests print is not taken for other runs. */
export const findTapSpans: FindRuns = (lines) => {
  const spans: PrintedRun[] = [];
  let open: { start: number; points: number; planned?: number } | undefined;
  for (const [index, line] of lines.entries()) {
    if (!IS_TAP.test(line)) continue;
    if (!open || line.startsWith('TAP')) open = { start: index, points: 0 };
    const planned = PLAN.exec(line)?.[1];
    if (planned) open.planned = Number(planned);
    else if (!line.startsWith('TAP')) open.points += 1;
    if (open.planned === undefined || (open.points < open.planned && !(planned && open.points > 0))) continue;
    spans.push(emptyRun(open.start, index));
    open = undefined;
  }
  return spans;
};

function producerOf(lines: string[]): TallyFormat | undefined {
  const has = (sign: RegExp) => lines.some((line) => sign.test(line));
  if (has(/^# duration_ms /)) return 'node';
  if (has(/^TAP version 13$/) && has(/^(?:not )?ok \d+ - .* # time=/)) return 'vitest';
  return lines.some((line, index) => /^# fail \d/.test(line) && PLAN.test(lines[index + 1] ?? ''))
    ? 'mocha'
    : undefined;
}

interface Leaves {
  passed: number;
  failed: number;
  named: { name: string; ok: boolean }[];
}

function countLeaves(parser: Parser, whole: TestCount): Leaves {
  const leaves: Leaves = { passed: 0, failed: 0, named: [] };
  let inner: Leaves | undefined;
  parser.on('child', (child: Parser) => {
    inner = countLeaves(child, whole);
  });
  parser.on('assert', ({ name, ok, skip, todo }: Result) => {
    const children = inner;
    inner = undefined;
    whole.skipped += Number(Boolean(skip || todo));
    if (skip || todo) return;
    leaves.passed += children?.passed ?? Number(ok);
    // A suite can fail with no failed test in it, as when a hook throws.
    leaves.failed += Math.max(children?.failed ?? 0, Number(!ok));
    if (!ok && (children?.failed === 0 || MOCHA_NON_TEST.test(name))) whole.surplus += 1;
    for (const leaf of children?.named ?? []) leaves.named.push({ ...leaf, name: qualified(name, leaf.name) });
    const isTest = ok || !(MOCHA_NON_TEST.test(name) || (!parser.parent && isScriptPath(name)));
    if (!children && name && isTest) leaves.named.push({ name: qualified(undefined, name), ok });
    if (ok && !children && !parser.parent && whole.producer !== 'mocha') whole.topLevel.push(name);
  });
  parser.on('complete', ({ bailout, plan, count }: FinalResults) => {
    leaves.passed += inner?.passed ?? 0;
    leaves.failed += inner?.failed ?? 0;
    if (!parser.parent)
      for (const { name, ok } of leaves.named.splice(0)) whole.names[ok ? 'passed' : 'failed'].push(name);
    if (bailout) whole.unfinished = `it bailed out${bailout === true ? '' : ` (${bailout})`}`;
    else if (plan.end === null) whole.unfinished ??= 'it printed no TAP plan';
    else if (plan.end !== count) whole.unfinished ??= `it planned ${plan.end} tests and reported ${count}`;
  });
  return leaves;
}
