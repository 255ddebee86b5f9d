import { dirname, join, resolve } from 'node:path';
import { isWithin } from '../../../machines/paths.ts';
import { changesOfFolder } from '../../../machines/shell-folders.ts';
import type { ProcessSpec } from '../../processes/process-spec.ts';
import { entriesIn, smallText, trace } from '../parts/paths.ts';

const LARGEST_PROMPT_BYTES = 2 ** 22;
const MOST_PACKAGES = 20;

/** The regular files with any of these names, in one of a project's folders or one folder down. */
export type ProjectFiles = (...names: string[]) => string[];

export function projectFilesOf(command: ProcessSpec): ProjectFiles {
  const below = (folder: string): string[] =>
    entriesIn(folder).flatMap((entry) =>
      entry.isDirectory() && !/^(\.|node_modules$)/.test(entry.name) ? join(folder, entry.name) : [],
    );
  const tops = projectFoldersOf(command);
  // A folder on the way to a package may hold thousands of others.
  const ends = tops.filter((top) => top === command.cwd || !tops.some((other) => dirname(other) === top));
  const folders = [...new Set([...tops, ...ends.flatMap(below)])].map((folder) => ({
    folder,
    files: new Set(entriesIn(folder).flatMap((entry) => (entry.isFile() ? entry.name : []))),
  }));
  return (...names) =>
    folders.flatMap(({ folder, files }) => names.filter((name) => files.has(name)).map((name) => join(folder, name)));
}

const found = new WeakMap<ProcessSpec, string[]>();

/**
 * The top of the workspace, and the way down to each folder that a `cd` names in the command, or in the prompt that
 * quotes it to an agent. Searching a monorepo for its packages would delay every job.
 */
export function projectFoldersOf(command: ProcessSpec): string[] {
  const folders = found.get(command) ?? [...new Set([command.cwd, ...packagesOf(command)])];
  found.set(command, folders);
  return folders;
}

function packagesOf({ argv, cwd, stdinPath }: ProcessSpec): string[] {
  const text = [...argv, stdinPath && smallText(stdinPath, LARGEST_PROMPT_BYTES)].join('\n');
  const named = new Set(changesOfFolder(text).map(({ folder }) => resolve(cwd, folder)));
  // A candidate may have put a link there.
  const isInside = (path: string): boolean => {
    const { path: real = '/', isFolder = false } = { ...trace(path) };
    return isFolder && isWithin(path, cwd) && isWithin(real, trace(cwd)?.path ?? cwd);
  };
  const wayTo = (path: string): string[] => (isWithin(cwd, path) ? [] : [...wayTo(dirname(path)), path]);
  return [...named].filter(isInside).slice(0, MOST_PACKAGES).flatMap(wayTo);
}
