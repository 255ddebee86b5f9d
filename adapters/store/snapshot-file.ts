import { join } from 'node:path';
import { LowSync, type SyncAdapter } from 'lowdb';
import { FORMATS } from '../../actors/migrations/formats.ts';
import { SNAPSHOT_VERSION, upgradedState } from '../../actors/migrations/saved-state.ts';
import type { SavedState } from '../../actors/ports/store.ts';
import { readSealed, writeSealed } from '../../actors/records/sealed-file.ts';
import { STATE_FOLDER } from '../../machines/state-folder.ts';
import { diskFiles } from '../disk/disk-files.ts';

export interface StoredState extends SavedState {
  /** How much of the journal belongs to this snapshot. A crash can leave more behind it. */
  journalBytes: number;
}

interface SnapshotRecord {
  version: number;
  state: StoredState | null;
}

export const snapshotPath = (folder: string): string => join(folder, STATE_FOLDER.snapshot.name);

export function openSnapshotFile(folder: string): LowSync<StoredState | null> {
  const path = snapshotPath(folder);
  // lowdb's own adapters do not fsync.
  const adapter: SyncAdapter<StoredState | null> = {
    read: () => (readSealed(diskFiles, path, FORMATS.state) as SnapshotRecord | undefined)?.state ?? null,
    write(state) {
      const record: SnapshotRecord = { version: SNAPSHOT_VERSION, state };
      writeSealed(diskFiles, path, record, 0);
    },
  };
  const file = new LowSync(adapter, null);
  file.read();
  return file;
}

/** For a process that does not own the folder. */
export function readSavedState(folder: string): SavedState | undefined {
  const { data } = openSnapshotFile(folder);
  return data ? upgradedState(data, folder) : undefined;
}
