import { rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type CampaignError, saysDiskIsFull, toCampaignError } from '../../machines/errors.ts';

const TRIAL_BYTES = 65_536;
/** A build that fails for want of room often frees what it took. */
const AMPLE_BYTES = 2 ** 30;

/** Found by a write, since a quota does not show in the free space. */
export function isDiskFull(folder: string): boolean {
  const path = join(folder, 'room');
  try {
    writeFileSync(path, Buffer.alloc(TRIAL_BYTES, 1));
    return false;
  } catch (error) {
    return saysDiskIsFull(String(error));
  } finally {
    rmSync(path, { force: true });
  }
}

export function isShortOfRoom(folder: string): boolean {
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize < AMPLE_BYTES;
}

export const fullDisk = (what: string): CampaignError => toCampaignError(new Error(`No space left for ${what}`));
