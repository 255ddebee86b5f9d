import { dirname } from 'node:path';
import { CampaignError } from '../../machines/errors.ts';
import { refuse } from '../../machines/optimizer/refusal.ts';
import type { Bench } from './bench.ts';

/**
 * Measures with `folder` as the key of the jobs. After a refusal the user mends something, so that the runs so far are
 * stale: they are set aside as evidence, and the next call starts over. After any other interruption they are adopted.
 */
export async function inTrialFolder<Result>(
  bench: Bench,
  folder: string,
  measure: () => Promise<Result>,
): Promise<Result> {
  const { files, jobs } = bench;
  // A crash can leave a job that measures source which has changed since, and it would disturb the timing.
  if (files.list(folder).length === 0) await jobs.endAll(dirname(folder));
  try {
    return await measure();
  } catch (error) {
    await jobs.endAll(folder);
    if (!(error instanceof CampaignError && error.code === 'LEDGER_REFUSED')) throw error;
    let count = 1;
    while (files.list(`${folder}.failed-${count}`).length > 0) count++;
    const aside = `${folder}.failed-${count}`;
    files.move(folder, aside);
    return refuse(error.message.replaceAll(folder, () => aside));
  }
}
