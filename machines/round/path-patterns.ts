import picomatch from 'picomatch';
import { isWithin } from '../paths.ts';

/** Matches paths from the repository's root. A pattern also covers what is under it, and `!pattern` excludes. */
export function matchPaths(patterns: string[]): (path: string) => boolean {
  const isIncluded = matchAny(patterns.filter((pattern) => !isExclusion(pattern)));
  const isExcluded = matchAny(patterns.filter(isExclusion).map((pattern) => pattern.slice(1)));
  return (path) => isIncluded(path) && !isExcluded(path);
}

/** Without `.`, `..` and spare slashes. The root is the empty string. */
export function normalizePath(path: string): string {
  const parts: string[] = [];
  for (const part of path.split('/')) {
    if (part === '..' && parts.length > 0 && parts.at(-1) !== '..') parts.pop();
    else if (part !== '' && part !== '.') parts.push(part);
  }
  return parts.join('/');
}

const isExclusion = (pattern: string): boolean => pattern.startsWith('!') && !pattern.startsWith('!(');

function matchAny(patterns: string[]): (path: string) => boolean {
  const names = patterns.filter((pattern) => pattern !== '').map((pattern) => normalizePath(pattern) || '**');
  // `src/*` means the files in src, and not the folders under it too.
  const globs = names.flatMap((name) => (name.endsWith('*') ? [name] : [name, `${name}/**`]));
  const matchesGlob = picomatch(globs, { dot: true, windows: false, flags: 's' });
  // A real name can look like a glob, as app/(shop)/[id] does.
  return (path) => matchesGlob(path) || names.some((name) => isWithin(path, name));
}
