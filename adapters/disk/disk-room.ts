import { rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type CampaignError, saysDiskIsFull, toCampaignError } from '../../machines/errors.ts';

const TRIAL_BYTES = 65_536;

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

export function freeBytes(folder: string): number {
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize;
}

export const fullDisk = (what: string): CampaignError => toCampaignError(new Error(`No space left for ${what}`));
