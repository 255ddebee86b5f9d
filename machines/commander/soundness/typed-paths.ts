import { isWithin } from '../../paths.ts';
import { normalizePath } from '../../round/path-patterns.ts';
import type { Plan } from '../plan.ts';
import { fixedPartOf } from './awaited-files.ts';

/** Outside braces, brackets and parentheses, where a glob has its own use for commas. */
const ENTRY = /(?:\{(?:[^{}]|\{[^{}]*\})*\}|\[[^\]]*\]|\([^)]*\)|\\.|[^,;\n])+/g;
/** One before a bracket or the like is an escape. */
const WINDOWS_SLASH = /\\+(?=[\p{L}\p{N}_.*]|$)/gu;
/** As an editor or a stack trace gives it. */
const LINE_NUMBER = /(?::\d+(?:[:-]\d+)?|#L\d+(?:-L?\d+)?)$/;

/** The plan with its paths as they were plainly meant. What a committed file is really called stays as it is. */
export function withMeantPaths(plan: Plan, files: string[]): Plan {
  function exists(entry: string): boolean {
    const path = normalizePath(`${plan.folder ?? ''}/${entry.replace(/^!/, '')}`);
    return files.some((file) => isWithin(file, path));
  }
  function meant(typed: string): string[] {
    if (!/[,;\\\s]/.test(typed) || exists(typed)) return [typed];
    const entries = (typed.match(ENTRY) ?? []).map((entry) => entry.trim().replace(WINDOWS_SLASH, '/')).filter(Boolean);
    if (entries.length === 0) return [typed];
    return entries.flatMap((entry) => {
      const words = entry.split(/\s+/);
      return words.length > 1 && !exists(entry) && words.every((word) => word.includes('*') || exists(word))
        ? words
        : entry;
    });
  }
  /** Without a line number, and from the plan's folder if it was typed from the top. */
  function placed(typed: string): string {
    if (exists(typed)) return typed;
    const [, negation = '', whole = ''] = /^(!?)(?:\.\/)?(.*)$/s.exec(typed) ?? [];
    const top = normalizePath(plan.folder ?? '');
    // A new package may be meant to hold a folder of its own name, as shop/shop.
    const isKnown = top.includes('/') || exists(fixedPartOf(whole.slice(top.length + 1)) || top);
    const isFromTop = top !== '' && isWithin(whole, top) && !exists(top) && isKnown;
    const entry = isFromTop ? negation + (whole.slice(top.length + 1) || '.') : typed;
    const file = entry.replace(LINE_NUMBER, '');
    return exists(file) ? file : entry;
  }
  const phases = plan.phases.map((phase) => ({
    ...phase,
    owns: phase.owns.flatMap(meant).map(placed),
    protects: phase.protects.flatMap(meant).map(placed),
    harness: phase.harness.flatMap(meant).map(placed),
  }));
  return { ...plan, phases };
}
