import { join } from 'node:path';
import { LowSync, type SyncAdapter } from 'lowdb';
import type { SavedState } from '../../actors/ports/store.ts';
import { readSealed, writeSealed } from '../../actors/sealed-file.ts';
import { diskFiles } from '../disk/disk-files.ts';

const SNAPSHOT_VERSION = 1;

export interface StoredState extends SavedState {
  /** How much of the journal belongs to this snapshot. A crash can leave more behind it. */
  journalBytes: number;
}

interface SnapshotRecord {
  version: typeof SNAPSHOT_VERSION;
  state: StoredState | null;
}

export const snapshotPath = (folder: string): string => join(folder, 'snapshot.json');

export function openSnapshotFile(folder: string): LowSync<StoredState | null> {
  const path = snapshotPath(folder);
  // lowdb's own adapters do not fsync.
  const adapter: SyncAdapter<StoredState | null> = {
    read: () => readSealed<SnapshotRecord>(diskFiles, path, SNAPSHOT_VERSION)?.state ?? null,
    write(state) {
      const record: SnapshotRecord = { version: SNAPSHOT_VERSION, state };
      writeSealed(diskFiles, path, record, 0);
    },
  };
  const file = new LowSync(adapter, null);
  file.read();
  return file;
}
