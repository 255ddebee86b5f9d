import { appendFileSync, linkSync, lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { LedgerDisk } from '../../actors/ports/ledger-disk.ts';
import { CampaignError } from '../../machines/errors.ts';
import { refuse } from '../../machines/optimizer/refusal.ts';
import { diskFiles, syncFolder } from '../disk/disk-files.ts';
import { holdLock } from '../store/lock.ts';

export const ledgerDisk: LedgerDisk = {
  ...diskFiles,
  exists: (path) => lstatSync(path, { throwIfNoEntry: false }) !== undefined,
  lock(path) {
    mkdirSync(dirname(path), { recursive: true });
    try {
      return holdLock(path);
    } catch (error) {
      if (error instanceof CampaignError) refuse(error.message);
      throw error;
    }
  },
  create(path, content) {
    const draft = `${path}.draft`;
    writeFileSync(draft, content, { flush: true });
    // Unlike a rename, a link never replaces what is there.
    linkSync(draft, path);
    removeDurably(draft);
  },
  append: (path, content) => appendFileSync(path, content, { flush: true }),
  removeDurably,
};

function removeDurably(path: string): void {
  rmSync(path);
  syncFolder(dirname(path));
}
