import { constants, copyFileSync, lstatSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { orUndefined } from '../errors/or-undefined.ts';
import { mapPaced } from '../git/pace.ts';
import { lineOf, onDisk, parentOf, type RawPath, toBytes, toText } from '../git/raw-path.ts';
import { listTree } from '../git/tree-entries.ts';
import { isInstalled } from './manifests.ts';
import { stamp } from './scrub.ts';
import { inSlot, type Slot, type Tools, trustIndex } from './slot.ts';

/** What one run of `setup` looked at, of the tree that it ran on. */
export interface SetupReads {
  /** Read, run, linked or written. */
  files: RawPath[];
  /** Listed. The root is the empty string. */
  folders: RawPath[];
  /** It ran Git, which can give it any file. */
  history: boolean;
}

export interface SetupTraces {
  /** Absent where the file system does not keep access times. */
  reads?: SetupReads;
  /**
   * The tracked files that it wrote, less those of a package manager. They are told by their times, since a committed
   * build that is up to date is written with the same bytes.
   */
  rewritten: string[];
}

const HEAD = '.git/HEAD';
const MOST_REWRITTEN = 200;

type Times = { read: number; written: number; changed: number } | undefined;

/** Watches a slot by file times, which cost no run and no tracer. Returns the function that tells what happened since. */
export async function watchSetup(
  { vault, programs }: Tools,
  slot: Slot,
  tree: string,
  signal: AbortSignal,
): Promise<() => Promise<SetupTraces>> {
  const files = (await listTree(vault, tree)).map(({ path }) => path);
  const folders = [...new Set(['', ...[...new Set(files.map(parentOf))].flatMap(lineOf)])];
  const paths = [HEAD, ...files, ...folders];
  const timesNow = async () => new Map(await mapPaced(paths, (path) => [path, timesOf(slot, path)] as const));
  let before = await timesNow();

  // Linux notes only the first read after a change.
  const isSpent = (times: Times): boolean => times !== undefined && times.read > times.changed;
  const spent = paths.filter((path) => isSpent(before.get(path)));
  let keepsReads = showsReads(slot.folder);
  const isRenewed = keepsReads && spent.length > 0;
  if (isRenewed) {
    const input = toBytes(spent.map((path) => `./${path}\0`).join(''));
    const argv = ['xargs', '-0', 'touch', '-ach', '-t', '200001010000'];
    keepsReads = (await programs.attempt(argv, { cwd: slot.work, input, signal })).ok;
    before = await timesNow();
  }
  await stamp(slot);

  return async () => {
    const after = await timesNow();
    const was = (kind: keyof NonNullable<Times>) => (path: RawPath) =>
      after.get(path)?.[kind] !== before.get(path)?.[kind];
    const [wasRead, wasWritten, wasChanged] = [was('read'), was('written'), was('changed')];
    // Or Git would write those files anew, and they would be younger than what was built from them.
    if (isRenewed) await vault.attempt(['update-index', '-q', '--refresh'], inSlot(slot, signal));
    if (!files.some(wasChanged)) trustIndex(slot);
    const reads = {
      files: files.filter((path) => wasRead(path) || wasChanged(path)),
      // The output is written into folders, which says nothing of what was read there.
      folders: folders.filter(wasRead),
      history: wasRead(HEAD) || wasChanged(HEAD),
    };
    const rewritten = files.filter((path) => wasWritten(path) && !isInstalled(path));
    return { reads: keepsReads ? reads : undefined, rewritten: rewritten.slice(0, MOST_REWRITTEN).map(toText) };
  };
}

function timesOf(slot: Slot, path: RawPath): Times {
  const stats = orUndefined(() => lstatSync(onDisk(slot.work, path)));
  return stats && { read: stats.atimeMs, written: stats.mtimeMs, changed: stats.ctimeMs };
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
