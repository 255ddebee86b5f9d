import { join, relative } from 'node:path';
import type { JobResult, Jobs } from '../../actors/ports/jobs.ts';
import type { TrialResult } from '../../actors/ports/worker.ts';
import { type Check, SETUP_FAILED, type Trial, type Worker } from '../../actors/ports/worker.ts';
import { checkName, digest, shortHash } from '../../actors/records/hash.ts';
import type { FairRuns, TestRun } from '../../actors/scoring/fair-runs.ts';
import { isCounted } from '../../machines/overview/standing.ts';
import { formatTally, type Reading } from '../../machines/round/tally.ts';
import { judgeReading } from '../../machines/round/verdict.ts';
import { fullDisk } from '../disk/disk-room.ts';
import { readFitness } from '../fitness/read-fitness.ts';
import type { Lease } from '../workspaces/workspaces.ts';
import { checkJob, endOfLog, junitPathIn, readable, startInTurn } from './check-job.ts';
import { diagnose } from './diagnosis.ts';
import { forgetIfStarved } from './starved-runs.ts';
import type { Workplace } from './workplace.ts';
import { watchWrites } from './writes.ts';

export type CheckRun = TestRun & Pick<TrialResult, 'check' | 'written' | 'undone'>;

/** Runs trusted commands on a frozen tree, in a clean workspace, as durable jobs. */
export function createCheckRunner(workplace: Workplace, jobs: Jobs, fairRuns: FairRuns<CheckRun>): Worker['runChecks'] {
  const { state, workspaces, watch } = workplace;

  /** A full disk says nothing about the candidate. A second try shows whether it is still full. */
  async function runWithRoom(
    check: Check,
    folder: string,
    lease: () => Promise<Lease>,
    signal: AbortSignal,
  ): Promise<TestRun> {
    for (let isFirst = true; ; isFirst = false) {
      const calledAt = Date.now();
      const run = await runCheck(check, folder, lease, signal);
      const wasWatched = (run.job.startedAt ?? calledAt) >= calledAt;
      if (run.status === 'GREEN' || !forgetIfStarved(folder, run, wasWatched)) return run;
      if (!isFirst) throw fullDisk('a test run');
    }
  }

  async function runCheck(
    check: Check,
    folder: string,
    lease: () => Promise<Lease>,
    signal: AbortSignal,
    mayRepeat = true,
  ): Promise<TestRun> {
    let running = await jobs.adopt(folder);
    if (!running) {
      const workspace = await lease();
      if ('setupFailed' in workspace) return setupFailure(workspace.setupFailed.logPath);
      running = await startInTurn(jobs, checkJob(workplace, 'test', check, folder, workspace), signal);
    }
    const job = await watch(relative(state, folder), check, running.wait(signal));
    // A shutdown or a full disk says nothing about the candidate. Once only, since its code may be the cause.
    if (mayRepeat && (job.outcome === 'lost' || job.outcome === 'ended'))
      return runCheck(check, folder, lease, signal, false);
    const verdict = judgeReading(
      check.isReproducer
        ? byExitCode(job)
        : await readFitness({ job, junitPath: junitPathIn(folder), command: check.command }),
      check.expect,
    );
    // A reason can quote a failing test, and reasons reach prompts.
    const isSecret = check.holdouts.length > 0 && verdict.status !== 'GREEN';
    return {
      ...verdict,
      job,
      failures: isSecret ? undefined : verdict.failures?.map(readable),
      reason: isSecret
        ? `With the held-out tests: ${verdict.status}${isCounted(verdict.tally) ? `, ${formatTally(verdict.tally)}` : ''}.`
        : readable(verdict.reason),
    };
  }

  async function runChecks(trial: Trial, folder: string, leaseKey: string, signal: AbortSignal): Promise<CheckRun> {
    const { input, tree, without, checkpoints, emptyCommit, message } = trial;
    const ownBuild = trial.checks.some((check) => check.ownBuild);
    const layout = { input, tree, without, checkpoints, ownBuild, isCommitted: true, emptyCommit, message };
    const passed: CheckRun[] = [];
    try {
      for (const check of trial.checks) {
        signal.throwIfAborted();
        // Clean for each check, since the candidate's code could rewrite the tests of the next one.
        const jobFolder = join(folder, checkName(check));
        const writes = trial.watched && watchWrites(workspaces, leaseKey, jobFolder, trial.watched);
        const lease = async (): Promise<Lease> => {
          const own = { overlays: check.holdouts, mayWarm: !check.isReproducer };
          const leased = await workspaces.lease(leaseKey, { ...layout, ...own }, signal);
          if ('path' in leased) writes?.begin(leased);
          return leased;
        };
        const run = await runWithRoom(check, jobFolder, lease, signal);
        // After a restart, the workspace may already be that of a later check.
        if (trial.checks.length === 1) await workspaces.keepCache(leaseKey);
        const result = { ...run, check, written: await writes?.written(), undone: writes?.undone() };
        if (run.status !== 'GREEN') return { ...result, tally: (passed[0] ?? run).tally };
        passed.push(result);
      }
      const [first, ...later] = passed;
      return { ...(first as CheckRun), laterJobs: later.map(({ job }) => job) };
    } finally {
      // After an abort a job may still be running there, for the next start to adopt.
      if (!signal.aborted && !trial.bench) workspaces.release(leaseKey);
    }
  }

  return async (trial, signal) => {
    const name = shortHash(digest(trial.checks));
    const attempt = (folder: string) => runChecks(trial, folder, trial.bench ?? `${trial.key}/${name}`, signal);
    const folder = join(state, trial.key);
    // A bench has no neighbours, except a sample that a version 1 snapshot left running in this very folder.
    if (trial.bench) await jobs.end(folder);
    const run = await (trial.bench ? attempt(folder) : fairRuns(folder, name, attempt, trial.isUrgent));
    const { job, laterJobs, ...result } = run;
    const withheld =
      trial.explains && run.status !== 'GREEN'
        ? await watch(trial.key, run.check, diagnose(workplace, jobs, trial, run, signal))
        : undefined;
    const { outcome, exitCode, stdoutPath, stderrPath, startedAt = 0, finishedAt = 0 } = job;
    const output = { stdout: endOfLog(stdoutPath), stderr: endOfLog(stderrPath) };
    return {
      ...result,
      outcome,
      exitCode,
      ms: finishedAt - startedAt,
      output,
      withheld,
      log: relative(state, stdoutPath),
    };
  };
}

function byExitCode({ outcome, exitCode }: JobResult): Reading {
  return {
    exitCode,
    tally: { passed: Number(outcome === 'exited' && exitCode === 0), total: 1, metric: null, format: 'exit' },
  };
}

function setupFailure(logPath: string): TestRun {
  const job = { outcome: 'exited', exitCode: null, stdoutPath: logPath, stderrPath: '' } as const;
  return { status: 'BUILD_FAIL', tally: null, reason: SETUP_FAILED, job };
}
