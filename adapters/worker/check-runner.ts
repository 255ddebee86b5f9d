import { join, relative } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { JobResult, Jobs } from '../../actors/ports/jobs.ts';
import { type Check, SETUP_FAILED, type Trial, type Worker } from '../../actors/ports/worker.ts';
import { lastLines } from '../../actors/prompts/markdown.ts';
import { digest, shortHash } from '../../actors/records/hash.ts';
import type { FairRuns, TestRun } from '../../actors/scoring/fair-runs.ts';
import { formatTally, type Reading } from '../../machines/round/tally.ts';
import { judgeReading } from '../../machines/round/verdict.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { readFitness } from '../fitness/read-fitness.ts';
import type { Lease } from '../workspaces/workspaces.ts';
import type { Workplace } from './workplace.ts';

const OUTPUT_BYTES = 16_000;

/** The folder that a command ran in. It is long, and its reader has the same files elsewhere. */
const WORKSPACE_PATH = /(?<![^\s("'=])[^\s("'=]*\/workspaces\/slots\/\w+\/work\//g;

export type CheckRun = TestRun & { check: Check };

/** Runs trusted commands on a frozen tree, in a clean workspace, as durable jobs. */
export function createCheckRunner(
  { state, workspaces, confine }: Workplace,
  jobs: Jobs,
  fairRuns: FairRuns<CheckRun>,
): Worker['runChecks'] {
  async function runCheck(
    check: Check,
    folder: string,
    lease: () => Promise<Lease>,
    signal: AbortSignal,
    mayRepeat = true,
  ): Promise<TestRun> {
    const reports = join(folder, 'reports');
    const junitPath = join(reports, 'junit.xml');
    let running = await jobs.adopt(folder);
    if (!running) {
      const workspace = await lease();
      if ('setupFailed' in workspace) return setupFailure(workspace.setupFailed.logPath);
      diskFiles.remove(reports);
      diskFiles.makeFolder(reports);
      signal.throwIfAborted();
      running = await jobs.start({
        folder,
        argv: ['sh', '-c', check.command],
        cwd: workspace.path,
        env: { CAMPAIGN_JUNIT_PATH: junitPath },
        credentials: false,
        timeoutMs: check.timeoutMs,
        confinement: confine([workspace.path, reports], workspace.readable),
      });
    }
    const job = await running.wait(signal);
    // A shutdown or a full disk says nothing about the candidate. Once only, since its code may be the cause.
    if (mayRepeat && (job.outcome === 'lost' || job.outcome === 'ended'))
      return runCheck(check, folder, lease, signal, false);
    const verdict = judgeReading(
      check.isReproducer ? byExitCode(job) : await readFitness({ job, junitPath }),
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

  return async (trial, signal) => {
    const name = shortHash(digest(trial.checks));
    const attempt = (folder: string) => runChecks(trial, folder, trial.bench ?? `${trial.key}/${name}`, signal);
    const folder = join(state, trial.key);
    // A bench has no neighbours, except a sample that a version 1 snapshot left running in this very folder.
    if (trial.bench) await jobs.end(folder);
    const { job, laterJobs, ...result } = await (trial.bench ? attempt(folder) : fairRuns(folder, name, attempt));
    const { outcome, exitCode, stdoutPath, stderrPath } = job;
    const output = { stdout: endOfLog(stdoutPath), stderr: endOfLog(stderrPath) };
    return { ...result, outcome, exitCode, output, log: relative(state, stdoutPath) };
  };
}

/** What a command printed, without colours and with paths from the repository's root. */
const readable = (output: string): string => stripVTControlCharacters(output).replace(WORKSPACE_PATH, '');

/** One byte more is read, to tell whether the first line is whole. */
const endOfLog = (path: string): string => readable(lastLines(diskFiles.tail(path, OUTPUT_BYTES + 1), OUTPUT_BYTES));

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
