import { existsSync, rmdirSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Jobs } from '../../actors/ports/jobs.ts';
import { overviewOf } from '../../machines/overview/fold.ts';
import { STATE_FOLDER } from '../../machines/state-folder.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { toBytes, toRaw } from '../git/raw-path.ts';
import { createProcessJobs } from '../jobs/process-jobs.ts';
import { createPrograms, type Programs } from '../processes/programs.ts';
import { ownerLockPath } from '../store/disk-store.ts';
import { takeLock } from '../store/lock.ts';
import { snapshotPath } from '../store/snapshot-file.ts';
import type { CampaignLocator } from '../store/state-home.ts';
import { removeTrees } from '../workspaces/removal.ts';
import { slotAt } from '../workspaces/slot.ts';
import { uneditedOffer } from './offers.ts';
import { campaignFiles } from './own-files.ts';
import { readEvents, readStatus } from './status.ts';

export interface CleanOptions extends CampaignLocator {
  /** Also removes the state and the evidence, after which nothing can be resumed or reported. */
  purge?: boolean;
  ports?: { jobs?: Pick<Jobs, 'endAll'> };
}

export interface CleanResult {
  state: string;
  freedBytes: number;
  /** Workspaces that may hold work which is not yet frozen. */
  keptWorkspaces: number;
  /** After a purge: what is still in the state folder, because the campaign did not make it. */
  left: string[];
}

/** Ends the stray jobs of a campaign that nobody runs, and frees its disk. Throws `OWNED` if somebody does. */
export async function cleanCampaign({ purge = false, ports, ...locator }: CleanOptions = {}): Promise<CleanResult> {
  const { state } = readStatus(locator);
  const programs = createPrograms();
  const releaseLock = takeLock(ownerLockPath(state));
  try {
    await (ports?.jobs ?? createProcessJobs({ env: process.env })).endAll(state);
    return await (purge ? removeState : freeWorkspaces)(state, programs);
  } finally {
    releaseLock();
  }
}

async function freeWorkspaces(state: string, programs: Programs): Promise<CleanResult> {
  const isComplete = overviewOf(readEvents({ state })).status === 'complete';
  const folder = join(state, STATE_FOLDER.workspaces.key('slots'));
  const slots = diskFiles.list(folder).map((name) => slotAt(join(folder, name)));
  const free = slots.filter((slot) => isComplete || !existsSync(slot.leaseRecord));
  const keptWorkspaces = slots.length - free.length;
  // Without this record, a slot that is half removed is never handed to a unit.
  for (const slot of free) rmSync(slot.contentsRecord, { force: true });
  // The jobs beside the slots hold the logs of `setup`, which are evidence.
  const paths =
    keptWorkspaces > 0
      ? free.map((slot) => relative(state, slot.folder))
      : campaignFiles(state).paths.filter((path) =>
          ['slots', 'outputs', 'layers', 'caches'].some((name) => path === STATE_FOLDER.workspaces.key(name)),
        );
  return { state, freedBytes: await remove(state, paths, programs), keptWorkspaces, left: [] };
}

async function removeState(state: string, programs: Programs): Promise<CleanResult> {
  const { paths, folders } = campaignFiles(state);
  const offered = uneditedOffer(state);
  const freedBytes = await remove(state, [...paths, ...(offered ? [offered] : [])], programs);
  // Last, so that a purge that was interrupted can be found and finished.
  for (const path of [snapshotPath(state), ownerLockPath(state)]) rmSync(path);
  for (const folder of [...folders, ''].map((path) => join(state, path)))
    if (diskFiles.list(folder).length === 0) rmdirSync(folder);
  return { state, freedBytes, keptWorkspaces: 0, left: diskFiles.list(state) };
}

/** Returns the bytes that these paths took. */
async function remove(state: string, paths: string[], programs: Programs): Promise<number> {
  if (paths.length === 0) return 0;
  const raw = paths.map(toRaw);
  const input = toBytes(raw.map((path) => `./${path}\0`).join(''));
  // A folder that an agent made unreadable is left out of the count.
  const { stdout } = await programs.attempt(['xargs', '-0', 'du', '-sk'], { cwd: state, input });
  await removeTrees(programs, state, raw);
  return [...stdout.toString().matchAll(/^(\d+)\t/gm)].reduce((sum, [, size]) => sum + Number(size) * 1024, 0);
}
