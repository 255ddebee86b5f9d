import { isWithin } from '../../paths.ts';
import { normalizePath } from '../../round/path-patterns.ts';
import type { Plan } from '../plan.ts';

/** Outside braces, brackets and parentheses, where a glob has its own use for commas. */
const ENTRY = /(?:\{(?:[^{}]|\{[^{}]*\})*\}|\[[^\]]*\]|\([^)]*\)|\\.|[^,;\n])+/g;
/** One before a bracket or the like is an escape. */
const WINDOWS_SLASH = /\\+(?=[\p{L}\p{N}_.*]|$)/gu;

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
  const phases = plan.phases.map((phase) => ({
    ...phase,
    owns: phase.owns.flatMap(meant),
    protects: phase.protects.flatMap(meant),
    harness: phase.harness.flatMap(meant),
  }));
  return { ...plan, phases };
}
