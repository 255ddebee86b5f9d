import { matchPaths, normalizePath } from '../../round/path-patterns.ts';
import type { ScopeRules } from '../../round/scope.ts';
import { fixedPartOf } from './awaited-files.ts';
import { foldersAbove } from './nearest-path.ts';

const ENDINGS_TRIED = 3;

export const mayCreate = (rules: ScopeRules, path: string): boolean =>
  rules.review([{ path, kind: 'added', opaque: false, addedLines: [], removedCount: 0 }], {}).dropped.length === 0;

export const inclusionsOf = (globs: string[]): string[] => globs.filter((glob) => !/^!(?!\()/.test(glob));

/** New files that stand for all that these globs could match. Undefined if a glob is too intricate to make one for. */
export function sampleFiles(globs: string[], files: string[]): string[] | undefined {
  const known = new Set(files);
  const names = ['new', ...commonEndings(files).flatMap((ending) => [`new${ending}`, `new/new${ending}`])];
  const samples = inclusionsOf(globs).map((glob) => {
    const path = normalizePath(glob);
    const plain = choicesOf(path).flatMap((choice) =>
      /(^|\/)\*\*?$/.test(choice) ? names.map((name) => choice.replace(/\*+$/, name)) : choice,
    );
    const paths = plain.map((each) => each.replace(/\*+/g, 'new').replaceAll('?', 'n'));
    if (known.has(path)) return [];
    const isFolder = (each: string): boolean =>
      !/[^/]\.\w+$/.test(each) || files.some((file) => file.startsWith(`${each}/`));
    const isOpen = path.endsWith('*');
    const matching = paths
      .flatMap((each) => (!isOpen && isFolder(each) ? names.map((name) => normalizePath(`${each}/${name}`)) : each))
      .filter(matchPaths([glob]));
    return matching.length > 0 ? matching.filter((each) => !known.has(each)) : undefined;
  });
  return samples.includes(undefined) ? undefined : samples.flatMap((each) => each ?? []);
}

function choicesOf(glob: string): string[] {
  const [braces, choices = ''] = /\{([^{}]*,[^{}]*)\}/.exec(glob) ?? [];
  if (!braces) return [glob];
  const [first = '', ...others] = choices.split(',').map((choice) => glob.replace(braces, () => choice));
  // One choice at a time, since all together could be millions.
  return [...choicesOf(first), ...others.map((other) => other.replace(/\{([^{},]*),[^{}]*\}/g, '$1'))];
}

function commonEndings(files: string[]): string[] {
  const counts = new Map<string, number>();
  for (const file of files) {
    const [, ending] = /[^/](\.\w+)$/.exec(file) ?? [];
    if (ending) counts.set(ending, (counts.get(ending) ?? 0) + 1);
  }
  return [...counts]
    .sort(([, a], [, b]) => b - a)
    .slice(0, ENDINGS_TRIED)
    .map(([ending]) => ending);
}

/** Finds the committed spelling of a glob's fixed part, where the two differ only in case. */
export function createCaseCheck(files: string[]): (glob: string) => { typed: string; real: string } | undefined {
  const known = new Set(files.flatMap((file) => [file, ...foldersAbove(file)]));
  const byLowerCase = new Map([...known].map((path) => [path.toLowerCase(), path]));
  return (glob) => {
    const fixed = fixedPartOf(glob);
    const typed = [fixed, ...foldersAbove(fixed)].find((path) => byLowerCase.has(path.toLowerCase()));
    return typed && !known.has(typed) ? { typed, real: byLowerCase.get(typed.toLowerCase()) ?? '' } : undefined;
  };
}
