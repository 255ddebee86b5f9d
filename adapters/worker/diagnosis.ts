import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Job, Jobs } from '../../actors/ports/jobs.ts';
import { type Check, SETUP_FAILED, type Trial } from '../../actors/ports/worker.ts';
import { digest, shortHash } from '../../actors/records/hash.ts';
import type { TestRun } from '../../actors/scoring/fair-runs.ts';
import { subjectOf } from '../jobs/command.ts';
import { stepArgv } from '../processes/step-shell.ts';
import { describeWithheld } from '../sandbox/withheld.ts';
import { slotAt } from '../workspaces/slot.ts';
import type { Workspace } from '../workspaces/workspaces.ts';
import { checkJob, endOfLog, startInTurn } from './check-job.ts';
import type { Workplace } from './workplace.ts';

// What a hanging command waits for shows early.
const HANG_WATCH_MS = 60_000;
const NO_CONNECTION =
  /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|connection refused|(not|n't|failed to) (connect|resolve)|name resolution|UnknownHost/i;

/** What the sandbox kept from a red run. A test runs once more, to be watched. The user's own `setup` always is. */
export async function diagnose(
  workplace: Workplace,
  jobs: Jobs,
  { key, input, tree, without, checkpoints, explains }: Trial,
  { check, job: red, reason }: TestRun & { check: Check },
  signal: AbortSignal,
): Promise<string | undefined> {
  const { state, workspaces, sandboxedEnv } = workplace;
  if (!sandboxedEnv) return undefined;
  const output = [red.stdoutPath, red.stderrPath].map(endOfLog).join('\n');
  const isThorough = explains === 'fully';
  const timeoutMs = red.outcome === 'timeout' ? Math.min(HANG_WATCH_MS, check.timeoutMs) : check.timeoutMs;
  const jobIn = (folder: string, workspace: Workspace): Job =>
    checkJob(workplace, 'diagnosis', { ...check, timeoutMs }, folder, workspace);
  const describe = (job: Job) =>
    job.confinement && describeWithheld(subjectOf(job, job.confinement, sandboxedEnv), { output, state, isThorough });
  const redFolder = dirname(red.stdoutPath);
  if (reason === SETUP_FAILED) return describe(setupJobIn(workplace, redFolder));
  if (!(isThorough || NO_CONNECTION.test(output))) return describe(jobIn(redFolder, { path: redFolder, readable: [] }));

  const ownKey = `${key}/diagnosis-${shortHash(digest(check))}`;
  try {
    const lease = await workspaces.lease(
      ownKey,
      { input, tree, without, checkpoints, overlays: check.holdouts, isCommitted: true },
      signal,
    );
    if ('setupFailed' in lease) return undefined;
    const job = jobIn(join(state, ownKey), lease);
    await (await startInTurn(jobs, job, signal)).wait(signal);
    return await describe(job);
  } finally {
    if (!signal.aborted) workspaces.release(ownKey);
  }
}

/** The `setup` that failed in this folder, which is kept under its slot's name. The slot still has the project's files. */
function setupJobIn({ state, setupCommand = '', confine }: Workplace, folder: string): Job {
  const { work } = slotAt(join(state, 'workspaces/slots', basename(dirname(folder))));
  const cwd = existsSync(work) ? work : folder;
  const confinement = confine('own-setup', [cwd], []);
  return { folder, argv: stepArgv(setupCommand), cwd, credentials: false, timeoutMs: 0, confinement };
}
