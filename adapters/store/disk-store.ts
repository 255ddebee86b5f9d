import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Store } from '../../actors/ports/store.ts';
import { clearInbox, watchInbox } from './inbox.ts';
import { appendToJournal, readJournal } from './journal.ts';
import { takeLock } from './lock.ts';
import { openSnapshotFile } from './snapshot-file.ts';

export const ownerLockPath = (folder: string): string => join(folder, 'owner.lock');

export const diskStore: Store = {
  open(folder) {
    mkdirSync(folder, { recursive: true });
    const releaseLock = takeLock(ownerLockPath(folder));
    let file: ReturnType<typeof openSnapshotFile>;
    try {
      file = openSnapshotFile(folder);
      clearInbox(folder);
    } catch (error) {
      releaseLock();
      throw error;
    }
    let journalBytes = file.data?.journalBytes ?? 0;
    let stopWatching: (() => void) | undefined;
    return {
      load: () => file.data ?? undefined,
      save(state, events) {
        file.data = { ...state, journalBytes: appendToJournal(folder, journalBytes, events) };
        file.write();
        journalBytes = file.data.journalBytes;
      },
      events: () => readJournal(folder, journalBytes),
      forgetEvents() {
        journalBytes = 0;
      },
      onCommand(listener) {
        stopWatching = watchInbox(folder, listener);
      },
      close() {
        stopWatching?.();
        releaseLock();
      },
    };
  },
};
