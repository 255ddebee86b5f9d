import { dirname } from 'node:path';
import { CampaignError } from '../../machines/errors.ts';
import { refuse } from '../../machines/optimizer/refusal.ts';
import type { Files } from '../ports/files.ts';
import type { Bench } from './bench.ts';

/** Measures with `folder` as the key of the jobs, and leaves none of them running. */
export async function inLogFolder<Result>(
  { files, jobs }: Bench,
  folder: string,
  measure: () => Promise<Result>,
): Promise<Result> {
  // A crash can leave a job that measures source which has changed since, and it would disturb the timing.
  if (files.list(folder).length === 0) await jobs.endAll(dirname(folder));
  return startOverAfterRefusal(files, folder, () => measure().finally(() => jobs.endAll(folder)));
}

/**
 * After a refusal the user mends something, which makes the runs in `folder` stale: they are set aside as evidence,
 * and the next call starts over. After any other interruption they are adopted.
 */
export async function startOverAfterRefusal<Result>(
  files: Files,
  folder: string,
  measure: () => Promise<Result>,
): Promise<Result> {
  try {
    return await measure();
  } catch (error) {
    if (!(error instanceof CampaignError && error.code === 'LEDGER_REFUSED')) throw error;
    let count = 1;
    while (files.list(`${folder}.failed-${count}`).length > 0) count++;
    const aside = `${folder}.failed-${count}`;
    files.move(folder, aside);
    return refuse(error.message.replaceAll(folder, () => aside));
  }
}
