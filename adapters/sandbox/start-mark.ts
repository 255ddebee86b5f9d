import { rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { JobResult } from '../../actors/ports/jobs.ts';
import { CampaignError } from '../../machines/errors.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { STARTED_FD } from './parts/descriptors.ts';

// A busy machine can take a few seconds to start one, which a very short limit does not allow.
const SLOWEST_START_MS = 10_000;

const markOf = (folder: string): string => join(folder, 'sandbox.started');

/** The last thing that runs in a sandbox before the job's program. No exit code or output could tell the two apart. */
export const MARK_START = `echo >&${STARTED_FD} && exec "$@" ${STARTED_FD}>&-`;

export function withStartMark(folder: string, argv: string[]): string[] {
  writeFileSync(markOf(folder), '');
  return ['/bin/sh', '-c', `exec "$@" ${STARTED_FD}>>"$0"`, markOf(folder), ...argv];
}

export const forgetStartMark = (folder: string): void => rmSync(markOf(folder), { force: true });

/** Set when the job says nothing about its program, because the sandbox around it failed. */
export function sandboxFailure(folder: string, job: JobResult): CampaignError | undefined {
  const hung = job.outcome === 'timeout' && job.finishedAt - job.startedAt >= SLOWEST_START_MS;
  if (job.outcome !== 'exited' && !hung) return undefined;
  if (statSync(markOf(folder), { throwIfNoEntry: false })?.size !== 0) return undefined;
  const silence = hung ? 'it did not start in time' : `it exited with ${job.exitCode}`;
  return brokenSandbox(diskFiles.tail(job.stderrPath, 1000).trim() || silence);
}

export const brokenSandbox = (cause: string): CampaignError =>
  new CampaignError(
    'INFRASTRUCTURE_FAILED',
    `The sandbox itself failed: ${cause}\nNo candidate is charged for it. Mend it ("campaign doctor" helps), then resume.`,
  );
