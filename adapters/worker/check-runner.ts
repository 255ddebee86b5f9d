import { dirname, join, relative } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Job, JobResult, Jobs, Purpose, RunningJob } from '../../actors/ports/jobs.ts';
import { type Check, SETUP_FAILED, type Trial, type Worker } from '../../actors/ports/worker.ts';
import { lastLines } from '../../actors/prompts/markdown.ts';
import { digest, shortHash } from '../../actors/records/hash.ts';
import type { FairRuns, TestRun } from '../../actors/scoring/fair-runs.ts';
import { servicesIn } from '../../machines/commander/destinations.ts';
import { formatTally, type Reading } from '../../machines/round/tally.ts';
import { judgeReading } from '../../machines/round/verdict.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { readFitness } from '../fitness/read-fitness.ts';
import { subjectOf } from '../jobs/command.ts';
import { untilFree } from '../sandbox/network/services.ts';
import { describeWithheld } from '../sandbox/withheld.ts';
import type { Lease, Workspace } from '../workspaces/workspaces.ts';
import type { Workplace } from './workplace.ts';

const OUTPUT_BYTES = 16_000;
// What a hanging command waits for shows early.
const HANG_WATCH_MS = 60_000;

/** The folder that a command ran in. It is long, and its reader has the same files elsewhere. */
const WORKSPACE_PATH = /(?<![^\s("'=])[^\s("'=]*\/workspaces\/slots\/\w+\/work\//g;

export type CheckRun = TestRun & { check: Check };

/** Runs trusted commands on a frozen tree, in a clean workspace, as durable jobs. */
export function createCheckRunner(
  { state, workspaces, confine }: Workplace,
  jobs: Jobs,
  fairRuns: FairRuns<CheckRun>,
  inherited: NodeJS.ProcessEnv | undefined,
): Worker['runChecks'] {
  function jobFor(purpose: Purpose, { command, timeoutMs }: Check, folder: string, workspace: Workspace): Job {
    const reports = dirname(junitPathIn(folder));
    return {
      folder,
      argv: ['sh', '-c', command],
      cwd: workspace.path,
      env: { CAMPAIGN_JUNIT_PATH: junitPathIn(folder) },
      credentials: false,
      timeoutMs,
      confinement: confine(purpose, [workspace.path, reports], workspace.readable),
    };
  }

  async function start(job: Job, signal: AbortSignal): Promise<RunningJob> {
    const reports = dirname(junitPathIn(job.folder));
    diskFiles.remove(reports);
    diskFiles.makeFolder(reports);
    // Waited for here, where it does not count against the job's time.
    await untilFree(servicesIn(job.confinement?.network), signal);
    return jobs.start(job);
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
      running = await start(jobFor('test', check, folder, workspace), signal);
    }
    const job = await running.wait(signal);
    // A shutdown or a full disk says nothing about the candidate. Once only, since its code may be the cause.
    if (mayRepeat && (job.outcome === 'lost' || job.outcome === 'ended'))
      return runCheck(check, folder, lease, signal, false);
    const verdict = judgeReading(
      check.isReproducer ? byExitCode(job) : await readFitness({ job, junitPath: junitPathIn(folder) }),
      check.expect,
    );
    // A reason can quote a failing test, and reasons reach prompts.
    const isSecret = check.holdouts.length > 0 && verdict.status !== 'GREEN';
    return {
      ...verdict,
      job,
      failures: isSecret ? undefined : verdict.failures?.map(readable),
      reason: isSecret
        ? `With the held-out tests: ${verdict.status}${verdict.tally ? `, ${formatTally(verdict.tally)}` : ''}.`
        : readable(verdict.reason),
    };
  }

  async function runChecks(trial: Trial, folder: string, leaseKey: string, signal: AbortSignal): Promise<CheckRun> {
    const { input, tree, without } = trial;
    const ownBuild = trial.checks.some((check) => check.ownBuild);
    const passed: CheckRun[] = [];
    try {
      for (const check of trial.checks) {
        signal.throwIfAborted();
        // Clean for each check, since the candidate's code could rewrite the tests of the next one.
        const lease = (): Promise<Lease> =>
          workspaces.lease(leaseKey, { input, tree, without, overlays: check.holdouts, ownBuild }, signal);
        const run = await runCheck(check, join(folder, nameOf(check)), lease, signal);
        const result = { ...run, check };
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

  /** A test is run once more, where its connections can be watched. Those of `setup` always are. */
  async function explain(trial: Trial, red: CheckRun, signal: AbortSignal): Promise<string | undefined> {
    if (!inherited || !confine('test', [], [])) return undefined;
    const leaseKey = `${trial.key}/diagnosis`;
    const isSetup = red.reason === SETUP_FAILED;
    const { input, tree, without } = trial;
    try {
      const lease = isSetup
        ? undefined
        : await workspaces.lease(leaseKey, { input, tree, without, overlays: [] }, signal);
      const folder = isSetup ? dirname(red.job.stdoutPath) : join(state, leaseKey);
      const timeoutMs =
        red.job.outcome === 'timeout' ? Math.min(HANG_WATCH_MS, red.check.timeoutMs) : red.check.timeoutMs;
      const workspace = lease && 'path' in lease ? lease : { path: folder, readable: [] };
      const job = jobFor('diagnosis', { ...red.check, timeoutMs }, folder, workspace);
      if (workspace === lease) await (await start(job, signal)).wait(signal);
      const output = [red.job.stdoutPath, red.job.stderrPath].map(endOfLog).join('\n');
      return job.confinement && (await describeWithheld(subjectOf(job, job.confinement, inherited), output));
    } finally {
      if (!signal.aborted) workspaces.release(leaseKey);
    }
  }

  return async (trial, signal) => {
    const name = shortHash(digest(trial.checks));
    const run = await fairRuns(join(state, trial.key), name, (folder) =>
      runChecks(trial, folder, trial.bench ?? `${trial.key}/${name}`, signal),
    );
    const { job, laterJobs, ...result } = run;
    const withheld = trial.explains && run.status !== 'GREEN' ? await explain(trial, run, signal) : undefined;
    const { outcome, exitCode, stdoutPath, stderrPath } = job;
    const output = { stdout: endOfLog(stdoutPath), stderr: endOfLog(stderrPath) };
    return { ...result, outcome, exitCode, output, withheld, log: relative(state, stdoutPath) };
  };
}

/** What a command printed, without colours and with paths from the repository's root. */
const readable = (output: string): string => stripVTControlCharacters(output).replace(WORKSPACE_PATH, '');

/** One byte more is read, to tell whether the first line is whole. */
const endOfLog = (path: string): string => readable(lastLines(diskFiles.tail(path, OUTPUT_BYTES + 1), OUTPUT_BYTES));

const junitPathIn = (folder: string): string => join(folder, 'reports/junit.xml');

const nameOf = ({ command, holdouts }: Check): string => shortHash(digest([command, holdouts]));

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
