import { join } from 'node:path';
import type { TestRun } from '../../actors/scoring/fair-runs.ts';
import { saysDiskIsFull } from '../../machines/errors.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { isDiskFull, isShortOfRoom } from '../disk/disk-room.ts';
import { endOfLog } from './check-job.ts';

/** A candidate may fill the disk by itself, and must not stop the campaign for ever. */
const MOST_EXCUSES = 3;

/**
 * Forgets the red run in a folder if a full disk may be its cause, and says whether it did. The disk may have been cleared
 * since a run that nobody watched.
 */
export function forgetIfStarved(folder: string, { job }: TestRun, wasWatched: boolean): boolean {
  const complains = [job.stdoutPath, job.stderrPath].some((path) => path && saysDiskIsFull(endOfLog(path)));
  diskFiles.makeFolder(folder);
  if (!(complains && (!wasWatched || isShortOfRoom(folder))) && !isDiskFull(folder)) return false;
  const names = diskFiles.list(folder);
  const excuses = names.filter((name) => name.startsWith('starved-'));
  if (excuses.length >= MOST_EXCUSES) return false;
  for (const name of names) if (!excuses.includes(name)) diskFiles.remove(join(folder, name));
  diskFiles.write(join(folder, `starved-${excuses.length + 1}`), '');
  return true;
}
