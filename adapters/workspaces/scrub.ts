import { lstatSync, readFileSync, rmSync, type Stats, statSync, unlinkSync, writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { isWithin } from '../../machines/paths.ts';
import { forEachPaced, mapPaced } from '../git/pace.ts';
import { onDisk, parentOf, type RawPath, splitRecords, toBytes } from '../git/raw-path.ts';
import type { Programs } from '../processes/programs.ts';
import { removePath } from './removal.ts';
import type { Slot } from './slot.ts';

export interface Scrubbed {
  touched: boolean;
  /** Folders that were kept and may now lack entries. */
  thinned: Set<RawPath>;
  /** A folder of the slot's own had been replaced. */
  lostFolder: boolean;
}

/**
 * Deletes all that the last occupant touched. It goes by the inode change time, which no program can set. Moving a folder
 * changes its own time but none inside it, so a touched folder stays only if it is the one that was at that path.
 * Undefined means that the slot has to be built anew.
 */
export async function scrub(programs: Programs, slot: Slot, signal: AbortSignal): Promise<Scrubbed | undefined> {
  if (!lstatSync(slot.work, { throwIfNoEntry: false })?.isDirectory()) return undefined;
  const found = await programs.attempt(['find', slot.work, '-cnewer', slot.stamp, '-print0'], { signal });
  if (!found.ok) return undefined;
  const touched = below(slot, found.stdout);
  const scrubbed: Scrubbed = { touched: touched.length > 0, thinned: new Set(), lostFolder: false };
  if (!scrubbed.touched) return scrubbed;

  const identities = await readFolderList(slot);
  if (identities.get('') !== identityOf(lstatSync(slot.work))) return undefined;
  let removed = '.git';
  const deletion = forEachPaced(touched, (path) => {
    if (isWithin(path, removed) || isWithin(path, '.git')) return;
    const stats = lstatSync(onDisk(slot.work, path));
    if (stats.isDirectory() && identities.get(path) === identityOf(stats)) return scrubbed.thinned.add(path);
    scrubbed.thinned.add(parentOf(path));
    if (!stats.isDirectory()) return unlinkSync(onDisk(slot.work, path));
    scrubbed.lostFolder ||= identities.has(path);
    removed = path;
    return removePath(programs, slot.work, path);
  });
  // It fails in a folder that `setup` made read-only, for one.
  return deletion.then(
    () => scrubbed,
    () => undefined,
  );
}

/** A folder that is missing from the list is only slower to clean: once touched, it is deleted and laid out again. */
export async function writeFolderList(programs: Programs, slot: Slot, signal: AbortSignal): Promise<void> {
  const folders = below(slot, await programs.run(['find', slot.work, '-type', 'd', '-print0'], { signal }));
  const records = await mapPaced(folders, (path) => `${identityOf(lstatSync(onDisk(slot.work, path)))} ${path}\0`);
  writeFileSync(slot.folderList, toBytes(records.join('')));
}

/** Returns once the file system's coarse clock has passed the stamp, so that the very next write is newer. */
export async function stamp(slot: Slot): Promise<void> {
  const touch = (path: string): bigint => {
    rmSync(path, { force: true });
    writeFileSync(path, '');
    return statSync(path, { bigint: true }).mtimeNs;
  };
  const stamped = touch(slot.stamp);
  while (touch(`${slot.stamp}.probe`) === stamped) await setTimeout(1);
}

async function readFolderList(slot: Slot): Promise<Map<RawPath, string>> {
  const identities = new Map<RawPath, string>();
  await forEachPaced(splitRecords(readFileSync(slot.folderList)), (record) => {
    const space = record.indexOf(' ');
    identities.set(record.slice(space + 1), record.slice(0, space));
  });
  return identities;
}

const identityOf = ({ ino, birthtimeMs, mode, uid, gid }: Stats): string => [ino, birthtimeMs, mode, uid, gid].join();

/** The output of `find`, as paths in the workspace. */
export function below(slot: Slot, found: Buffer): RawPath[] {
  const start = Buffer.byteLength(slot.work) + 1;
  return splitRecords(found).map((path) => path.slice(start));
}
