import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Job } from '../../actors/ports/jobs.ts';
import { CampaignError } from '../../machines/errors.ts';
import { findProgram } from './find-program.ts';
import { markerValue, wrapperMarkerName } from './markers.ts';
import { lowerPriority } from './priority.ts';
import type { ProcessTable } from './process-table.ts';
import { type JobRecord, writeClaim } from './record.ts';
import { WRAPPER_SCRIPT } from './wrapper-script.ts';

const LONGEST_SLEEP_MS = 2 ** 31 * 999;

export interface Launched {
  record: JobRecord;
  wrapper: ChildProcess;
}

/**
 * Starts a wrapper, then claims the folder for it. The wrapper waits for its input to close, which also happens when
 * this process dies, and runs the command only if the claim is there. So a command runs if and only if it can be adopted.
 */
export async function launch(table: ProcessTable, job: Job, env: NodeJS.ProcessEnv): Promise<Launched> {
  const startedAt = Date.now();
  const token = startedAt.toString(36) + process.pid.toString(36) + Math.random().toString(36).slice(2);
  const marker = markerValue(job.folder);
  const seconds = (Math.min(Math.max(job.timeoutMs, 0), LONGEST_SLEEP_MS) / 1000).toFixed(3);
  const setsid = process.platform === 'linux' && findProgram('setsid', `/usr/bin:/bin:${process.env.PATH}`);
  const command = setsid ? [setsid, '--', ...job.argv] : job.argv;
  const paths = [job.cwd, job.stdinPath ?? '/dev/null'].map(existingPath);

  const wrapper = spawn(
    '/bin/sh',
    ['-c', WRAPPER_SCRIPT, 'campaign-job', token, marker, seconds, ...paths, ...command],
    {
      cwd: job.folder,
      env: { PATH: '/usr/local/bin:/usr/bin:/bin', ...env, [wrapperMarkerName(token)]: marker },
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    },
  );
  const { pid } = wrapper;
  if (pid === undefined) throw (await once(wrapper, 'error'))[0];
  wrapper.unref();
  try {
    const record = writeClaim(job.folder, { token, startedAt, pid, birth: table.find(pid)?.birth ?? 'dead' });
    if (job.background) lowerPriority(table, record);
    return { record, wrapper };
  } finally {
    wrapper.stdin.destroy();
  }
}

function existingPath(path: string): string {
  if (existsSync(path)) return resolve(path);
  throw new CampaignError('INFRASTRUCTURE_FAILED', `A job cannot start, because ${path} does not exist.`);
}
