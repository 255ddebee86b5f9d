import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { orUndefined } from '../../errors/or-undefined.ts';

/** The regular files with any of these names, at the top of a project or one folder down. */
export type ProjectFiles = (...names: string[]) => string[];

export function projectFilesIn(root: string): ProjectFiles {
  const entriesIn = (folder: string) => orUndefined(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  const below = entriesIn(root).filter((entry) => entry.isDirectory() && !/^(\.|node_modules$)/.test(entry.name));
  const folders = [root, ...below.map(({ name }) => join(root, name))].map((folder) => ({
    folder,
    files: new Set(entriesIn(folder).flatMap((entry) => (entry.isFile() ? entry.name : []))),
  }));
  return (...names) =>
    folders.flatMap(({ folder, files }) => names.filter((name) => files.has(name)).map((name) => join(folder, name)));
}
