import { constants, copyFileSync, lstatSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { orUndefined } from '../errors/or-undefined.ts';
import { forEachPaced, mapPaced } from '../git/pace.ts';
import { lineOf, onDisk, parentOf, type RawPath, toBytes } from '../git/raw-path.ts';
import { listTree } from '../git/tree-entries.ts';
import { stamp } from './scrub.ts';
import { inSlot, type Slot, type Tools } from './slot.ts';

/** What one run of `setup` looked at, of the tree that it ran on. */
export interface SetupReads {
  /** Read, run, linked or written. */
  files: RawPath[];
  /** Listed. The root is the empty string. */
  folders: RawPath[];
  /** It ran Git, which can give it any file. */
  history: boolean;
}

const HEAD = '.git/HEAD';

/**
 * Watches a slot by access times, which cost no run and no tracer. Returns the function that tells what was read since,
 * which gives undefined where the file system does not keep them.
 */
export async function watchReads(
  { vault, programs }: Tools,
  slot: Slot,
  tree: string,
  signal: AbortSignal,
): Promise<() => Promise<SetupReads | undefined>> {
  if (!showsReads(slot.folder)) return async () => undefined;
  const files = (await listTree(vault, tree)).map(({ path }) => path);
  const folders = new Set(['', ...[...new Set(files.map(parentOf))].flatMap(lineOf)]);
  const paths = [HEAD, ...files, ...folders];
  const statsOf = (path: RawPath) => orUndefined(() => lstatSync(onDisk(slot.work, path), { bigint: true }));
  const timesOf = (path: RawPath): string => {
    const stats = statsOf(path);
    // The output is written into folders, which says nothing of what was read there.
    return folders.has(path) ? `${stats?.atimeNs}` : `${stats?.atimeNs} ${stats?.ctimeNs}`;
  };

  // Linux notes only the first read after a change.
  const spent: RawPath[] = [];
  await forEachPaced(paths, (path) => {
    const stats = statsOf(path);
    if (stats && stats.atimeNs > stats.ctimeNs) spent.push(path);
  });
  if (spent.length > 0) {
    const input = toBytes(spent.map((path) => `./${path}\0`).join(''));
    const argv = ['xargs', '-0', 'touch', '-ach', '-t', '200001010000'];
    if (!(await programs.attempt(argv, { cwd: slot.work, input, signal })).ok) return async () => undefined;
  }
  const before = await mapPaced(paths, timesOf);
  await stamp(slot);

  return async () => {
    const after = await mapPaced(paths, timesOf);
    const read = paths.filter((_, index) => after[index] !== before[index]);
    // Or Git would write those files anew, and they would be younger than what was built from them.
    if (spent.length > 0) await vault.attempt(['update-index', '-q', '--refresh'], inSlot(slot, signal));
    return {
      files: read.filter((path) => path !== HEAD && !folders.has(path)),
      folders: read.filter((path) => folders.has(path)),
      history: read.includes(HEAD),
    };
  };
}

/** Not under `noatime`, nor where a copy shares the blocks of a file and so never reads it. */
function showsReads(folder: string): boolean {
  const [probe, copy] = [join(folder, 'read-probe'), join(folder, 'read-probe.copy')];
  try {
    writeFileSync(probe, 'probe');
    utimesSync(probe, 0, new Date());
    copyFileSync(probe, copy, constants.COPYFILE_FICLONE);
    return lstatSync(probe).atimeMs > 0;
  } finally {
    for (const path of [probe, copy]) rmSync(path, { force: true });
  }
}
