import { resolve } from 'node:path';
import { readCommands } from '../../machines/round/command-files.ts';
import { matchPaths } from '../../machines/round/path-patterns.ts';
import { sha256 } from '../hash.ts';
import type { Files } from '../ports/files.ts';

const LARGEST_TRUSTED_BYTES = 16 * 2 ** 20;
const WORD = `((?:"[^"]*"|'[^']*'|[^\\s"';&|()<>])+)`;
/** What a command writes itself: a redirection, a compiler's output, or the place that it copies the candidate to. */
const WRITTEN = new RegExp(
  `(?:>|\\s-o\\s|\\btee\\s+(?:-a\\s)?|\\b(?:cp|mv|Copy-Item)\\s+(?:-\\S+\\s+)*\\S+\\s)\\s*${WORD}`,
  'g',
);

/** The hash of each file that a fitness command names, by path. */
export type TrustedFiles = Record<string, string>;

export function hashTrustedFiles(
  files: Files,
  command: string,
  cwd: string,
  env: Record<string, string | undefined>,
): TrustedFiles {
  const expanded = command
    .replace(/\$(?:env:)?(?:\{(\w+)\}|(\w+))/g, (variable, braced, bare) => env[braced ?? bare] ?? variable)
    .replace(/(^|\s)~\//g, `$1${env.HOME}/`);
  // The command's reader gives every path as a relative one.
  const placesOf = (text: string): string[] =>
    [...readCommands([text]).paths].flatMap((path) => [resolve(cwd, path), resolve('/', path)]);
  const written = new Set([...expanded.matchAll(WRITTEN)].flatMap(([, word]) => placesOf(word ?? '')));
  const buildGlobs = readCommands([expanded]).buildFiles;
  const buildFiles = (buildGlobs.length > 0 ? files.list(cwd).filter(matchPaths(buildGlobs)) : []).map((name) =>
    resolve(cwd, name),
  );
  const trusted = [...placesOf(expanded), ...buildFiles].filter(
    (path) => !written.has(path) && !/\.(log|out|tmp)$/.test(path),
  );
  return Object.fromEntries(
    trusted.flatMap((path) => (hashOf(files, path) ? [[path, hashOf(files, path) as string]] : [])),
  );
}

export const changedTrustedFile = (files: Files, trusted: TrustedFiles): string | undefined =>
  Object.keys(trusted).find((path) => hashOf(files, path) !== trusted[path]);

function hashOf(files: Files, path: string): string | undefined {
  try {
    const bytes =
      (files.size(path) ?? Number.POSITIVE_INFINITY) <= LARGEST_TRUSTED_BYTES ? files.readBytes(path) : undefined;
    return bytes && sha256(bytes);
  } catch {
    // Most words of a command are no path at all.
    return undefined;
  }
}
