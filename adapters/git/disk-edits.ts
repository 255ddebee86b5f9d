import { lstatSync, readlinkSync, type Stats } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { forEachPaced } from './pace.ts';
import { onDisk, parentOf, type RawPath } from './raw-path.ts';
import type { TreeEdit } from './tree-edits.ts';
import { MODES } from './tree-entries.ts';

/** The edits that make these paths of a tree what they are under `root`. */
export async function editsFromDisk(root: string, paths: RawPath[]): Promise<TreeEdit[]> {
  const look = fileFinder(root);
  const removals: TreeEdit[] = [];
  const writes: TreeEdit[] = [];
  await forEachPaced(paths, (path) => {
    const stats = look(path);
    const file = onDisk(root, path);
    if (!stats) removals.push({ path, remove: true });
    else if (stats.isSymbolicLink()) writes.push({ path, mode: MODES.link, read: () => readlinkSync(file, 'buffer') });
    else writes.push({ path, mode: stats.mode & 0o100 ? MODES.executable : MODES.file, read: () => readFile(file) });
  });
  // A file may give way to a folder of the same name.
  return [...removals, ...writes];
}

/** Finds regular files and links under `root`, never through a link. */
export function fileFinder(root: string): (path: RawPath) => Stats | undefined {
  const lookAt = (path: RawPath) => lstatSync(path ? onDisk(root, path) : root, { throwIfNoEntry: false });
  const known = new Map<RawPath, boolean>();
  const isRealFolder = (path: RawPath): boolean => {
    const real = known.get(path) ?? ((!path || isRealFolder(parentOf(path))) && lookAt(path)?.isDirectory() === true);
    known.set(path, real);
    return real;
  };
  return (path) => {
    const stats = isRealFolder(parentOf(path)) ? lookAt(path) : undefined;
    return stats?.isFile() || stats?.isSymbolicLink() ? stats : undefined;
  };
}
