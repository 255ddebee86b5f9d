import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Job } from '../../actors/ports/jobs.ts';
import { findProgram } from '../processes/find-program.ts';
import type { ProcessSpec } from '../processes/process-spec.ts';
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
export async function launch(table: ProcessTable, job: Job, command: ProcessSpec): Promise<Launched> {
  const startedAt = Date.now();
  const token = startedAt.toString(36) + process.pid.toString(36) + Math.random().toString(36).slice(2);
  const marker = markerValue(job.folder);
  const seconds = (Math.min(Math.max(job.timeoutMs, 0), LONGEST_SLEEP_MS) / 1000).toFixed(3);
  const setsid = process.platform === 'linux' && findProgram('setsid', `/usr/bin:/bin:${process.env.PATH}`);
  const argv = setsid ? [setsid, '--', ...command.argv] : command.argv;
  const copier = job.awaitsRoom ? 'hold' : 'keep';
  const parameters = [token, marker, seconds, command.cwd, command.stdinPath ?? '/dev/null', copier, ...argv];

  const wrapper = spawn('/bin/sh', ['-c', WRAPPER_SCRIPT, 'campaign-job', ...parameters], {
    cwd: job.folder,
    env: { ...command.env, [wrapperMarkerName(token)]: marker },
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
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
