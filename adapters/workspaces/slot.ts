import { existsSync, rmSync, utimesSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { PrivateStore } from '../git/private-store.ts';
import type { RawPath } from '../git/raw-path.ts';
import type { ProgramOptions, Programs } from '../processes/programs.ts';

const AHEAD_S = 60;

export interface Tools {
  vault: PrivateStore;
  programs: Programs;
  /** Where bubblewrap is looked up. */
  env: NodeJS.ProcessEnv;
}

export interface LeaseRecord {
  key: string;
  tree: string;
  fixed: RawPath[];
  /** The scope of the build caches that its occupant may add to. */
  warms?: string;
}

/** A `copy` has all its files. With `lent`, the output of `setup` is a layer under them. A `stack` has only what changed. */
export type Form = 'copy' | 'lent' | 'stack';

export type Slot = ReturnType<typeof slotAt>;

/** One place in the pool. An occupant gets `work`; the rest is the runtime's. */
export const slotAt = (folder: string) => ({
  name: basename(folder),
  folder,
  work: join(folder, 'work'),
  /** Where the runtime's own programs find `work` over its layers. */
  view: join(folder, 'view'),
  /** Takes the build cache of a trusted occupant. */
  cache: join(folder, 'cache'),
  index: join(folder, 'index'),
  /** Older than all that the occupant changed, and than nothing else. */
  stamp: join(folder, 'stamp'),
  /** The identity of each folder in `work`. */
  folderList: join(folder, 'folders'),
  /** Patterns for Git to skip. */
  excludes: join(folder, 'excludes'),
  contentsRecord: join(folder, 'contents.json'),
  leaseRecord: join(folder, 'lease.json'),
});

/** Points the vault's Git at a slot. The workspace's own `.git` is the occupant's, and is never read. */
export const inSlot = (slot: Slot, signal?: AbortSignal): ProgramOptions => ({
  cwd: slot.work,
  env: { GIT_WORK_TREE: slot.work, GIT_INDEX_FILE: slot.index },
  signal,
});

/** Makes the slot's tracked files those of `tree`. Where they are known to be those of `intact`, only what differs is looked at. */
export async function layOut(
  vault: PrivateStore,
  slot: Slot,
  tree: string,
  signal: AbortSignal,
  intact?: string,
): Promise<void> {
  if (tree === intact) return;
  rmSync(`${slot.index}.lock`, { force: true });
  await vault.git(['read-tree', '--reset', '-u', ...(intact ? [intact] : []), tree], inSlot(slot, signal));
}

/** Git rereads every file that is as young as the index. There is no need when each one left is known to be untouched. */
export function trustIndex(slot: Slot): void {
  const ahead = Date.now() / 1000 + AHEAD_S;
  if (existsSync(slot.index)) utimesSync(slot.index, ahead, ahead);
}
