import { dirname, join, resolve } from 'node:path';
import { isWithin } from '../../../machines/paths.ts';
import { changesOfFolder } from '../../../machines/shell-folders.ts';
import type { ProcessSpec } from '../../processes/process-spec.ts';
import { entriesIn, smallText, trace } from '../parts/paths.ts';
import type { Subject } from '../parts/provision.ts';
import { type TellingName, tellingFilesIn } from './telling-files.ts';

const LARGEST_PROMPT_BYTES = 2 ** 22;
const MOST_PACKAGES = 20;

/** The regular files with any of these names, in one of a project's folders or one folder down. */
export type ProjectFiles = (...names: TellingName[]) => string[];

export function projectFilesOf(subject: Subject): ProjectFiles {
  const below = (folder: string): string[] =>
    entriesIn(folder).flatMap((entry) =>
      entry.isDirectory() && !/^(\.|node_modules$)/.test(entry.name) ? `${folder}/${entry.name}` : [],
    );
  const [roots, tops] = [rootsOf(subject), projectFoldersOf(subject)];
  // A folder on the way to a package may hold thousands of others.
  const ends = tops.filter((top) => roots.includes(top) || !tops.some((other) => dirname(other) === top));
  const folders = [...new Set([...tops, ...ends.flatMap(below)])]
    .map((folder) => ({ folder, files: tellingFilesIn(folder) }))
    .filter(({ files }) => files.length > 0);
  return (...names) =>
    folders.flatMap(({ folder, files }) =>
      names.filter((name) => files.includes(name)).map((name) => join(folder, name)),
    );
}

const found = new WeakMap<ProcessSpec, string[]>();

/**
 * The top of the workspace, and the way down to each folder that a `cd` names in the command, or in the prompt that
 * quotes it to an agent. Searching a monorepo for its packages would delay every job.
 */
export function projectFoldersOf(subject: Subject): string[] {
  const { command } = subject;
  const folders = found.get(command) ?? [...new Set([...rootsOf(subject), ...packagesOf(subject)])];
  found.set(command, folders);
  return folders;
}

/** The folders that have the workspace's files. */
const rootsOf = ({ command, confinement }: Subject): string[] => [
  command.cwd,
  ...(confinement.workspace?.layers ?? []),
];

function packagesOf(subject: Subject): string[] {
  const { argv, stdinPath } = subject.command;
  const text = [...argv, stdinPath && smallText(stdinPath, LARGEST_PROMPT_BYTES)].join('\n');
  const entered = changesOfFolder(text).map(({ folder }) => folder);
  return rootsOf(subject).flatMap((root) => waysIn(root, entered));
}

function waysIn(cwd: string, entered: string[]): string[] {
  const named = new Set(entered.map((folder) => resolve(cwd, folder)));
  // A candidate may have put a link there.
  const isInside = (path: string): boolean => {
    const { path: real = '/', isFolder = false } = { ...trace(path) };
    return isFolder && isWithin(path, cwd) && isWithin(real, trace(cwd)?.path ?? cwd);
  };
  const wayTo = (path: string): string[] => (isWithin(cwd, path) ? [] : [...wayTo(dirname(path)), path]);
  return [...named].filter(isInside).slice(0, MOST_PACKAGES).flatMap(wayTo);
}
