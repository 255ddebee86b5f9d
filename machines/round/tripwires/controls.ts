import { checksIn, IS_FOUND, LOOP, MAY_EXCUSE, VALUE } from './broken-checks.ts';
import { openersOf } from './nesting.ts';

/** Texts of one test file, which tell whether a run gets to its last check. */
export interface Controls {
  /** Its checks hold on any code. */
  passing: string;
  /** So they do, but the last one fails on any code. */
  failing: string;
  /** Its checks are as written, but the last one fails on right code. */
  broken: string;
}

const CONDITION = new RegExp(String.raw`^(\s*if\b *\(?).{0,200}? (!==?|~=|\/=|<>) (?:${VALUE})`);
/** It marks a place that right code does not get to. */
const IS_DEAD_END = /(?:assert|check|require|true)\w*!?[ (]*(?:false|0|nil|!\x22)\W*?(?:[,)&]|$)|reach/i;
const PLAIN_BLOCK = /^\s*(?:it|describe|context|class|mod|BEGIN|do)\b/;
const JUMP = /\b(?:continue|break|goto|next)\b|\breturn\b(?! +-?[1-9])/;

/** Null where right code may never get to the last check, or no line is sure to fail there. */
export function controlsOf(path: string, text: string): Controls | null {
  const lines = text.split('\n');
  const checks = checksIn(path, lines);
  const last = checks.at(-1);
  if (!last || last.isInHelper || !isOnEveryPath(lines, last.index)) return null;
  const comparing = (line: string, value: number) =>
    line.replace(CONDITION, (_, head, sign) => `${head}1 ${sign} ${value}`);
  const passing = [...lines];
  for (const { index, line } of checks) passing[index] = CONDITION.test(line) ? comparing(line, 1) : '';

  const { index, line, changed, falsehood } = last;
  const controls = (failing: string[], broken: string[]): Controls => ({
    passing: passing.join('\n'),
    failing: failing.join('\n'),
    broken: broken.join('\n'),
  });
  if (changed && CONDITION.test(line))
    return controls(passing.with(index, comparing(line, 2)), lines.with(index, changed));
  if (!falsehood || falsehood.text.includes('_gone')) return null;
  const adding = (all: string[]) => all.with(falsehood.after, all[falsehood.after] + falsehood.text);
  return controls(adding(passing), adding(lines));
}

/** A callback may be for errors, a loop may have no turn, and a branch may leave once all is well. */
function isOnEveryPath(lines: string[], index: number): boolean {
  const line = lines[index] ?? '';
  const openers = openersOf(lines, index);
  const alwaysRuns = (opener: string) =>
    LOOP.test(opener) ? !CONDITION.test(line) : IS_FOUND.test(opener) || PLAIN_BLOCK.test(opener);
  const start = openers.at(-1) ?? 0;
  const mayJump = (each: string, at: number) =>
    JUMP.test(each) && [at, ...openersOf(lines, at)].some((around) => MAY_EXCUSE.test(lines[around] ?? ''));
  return (
    !IS_DEAD_END.test(line) &&
    openers.every((at) => alwaysRuns(lines[at] ?? '')) &&
    !lines.slice(start, index).some((each, offset) => mayJump(each, start + offset))
  );
}
