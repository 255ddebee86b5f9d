import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { createProcessJobs } from '../../../adapters/jobs/process-jobs.ts';
import { scratchFolder } from '../../support/scratch.js';

export { isAlive, processesUnder } from '../../support/processes.js';

export const never = new AbortController().signal;
export const hasProc = existsSync('/proc/self/stat');
export const until = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 10 });

/** Jobs in a scratch folder. A command is an argv, or a shell snippet. */
export function scratchJobs(env = process.env, root = scratchFolder()) {
  const jobs = createProcessJobs({ env });
  onTestFinished(() => jobs.endAll(root));
  let count = 0;
  const describe = (command, overrides) => ({
    folder: join(root, 'jobs', String(count++)),
    argv: Array.isArray(command) ? command : ['sh', '-c', command],
    cwd: root,
    credentials: false,
    timeoutMs: 120_000,
    ...overrides,
  });
  const run = async (command, overrides) => finish(await jobs.start(describe(command, overrides)));
  const read = (name) => (existsSync(join(root, name)) ? readFileSync(join(root, name), 'utf8') : '');
  const pidIn = async (name) => Number(await until(() => read(name).trim()));
  return { root, jobs, describe, run, read, pidIn };
}

export async function finish(running) {
  const result = await running.wait(never);
  return {
    ...result,
    stdout: readFileSync(result.stdoutPath, 'utf8'),
    stderr: readFileSync(result.stderrPath, 'utf8'),
  };
}

export const wrapperPid = (folder) => Number(readFileSync(join(folder, 'job.claim'), 'utf8').split(' ')[2]);
