import { join, relative } from 'node:path';
import { type Expectation, formatTally, type Reading } from '../../machines/round/tally.ts';
import { judgeReading } from '../../machines/round/verdict.ts';
import { sha256, shortHash } from '../hash.ts';
import type { EffectScope } from '../host/effects.ts';
import type { Files } from '../ports/files.ts';
import type { ReadFitness } from '../ports/fitness.ts';
import type { Confinement, JobResult, Jobs } from '../ports/jobs.ts';
import type { Holdout } from '../ports/vault.ts';
import type { Lease, Workspace, Workspaces } from '../ports/workspaces.ts';
import type { FairRuns, TestRun } from './fair-runs.ts';

export const SETUP_FAILED = 'The setup command failed.';

export interface Check {
  command: string;
  timeoutMs: number;
  expect: Expectation;
  /** The held-out tests that it runs with. */
  holdouts: Holdout[];
  /** A finding's script: only its exit code counts. */
  isReproducer?: boolean;
  /** It proves something, so its trial may not use what `setup` built from another tree. */
  ownBuild?: boolean;
}

export interface Trial {
  /** The evidence folder. A check that has run under this key is not run again. */
  key: string;
  /** The tree to test, and the input that it was made from. */
  tree: string;
  input: string;
  /** Every folder of held-out tests in the tree. */
  without: string[];
  checks: Check[];
}

/** The run that decided: the first red one, or else the first. The tally is always the first check's. */
export interface TrialResult extends TestRun {
  check: Check;
  /** The deciding run's output, relative to the state folder. */
  log: string;
}

export type Checker = (trial: Trial, scope: Pick<EffectScope, 'signal'>) => Promise<TrialResult>;

export interface CheckerOptions {
  state: string;
  files: Files;
  jobs: Jobs;
  workspaces: Workspaces;
  readFitness: ReadFitness;
  fairRuns: FairRuns<TrialResult>;
  confine(workspace: Workspace): Confinement | undefined;
}

/** Runs trusted commands on a frozen tree, in a clean workspace, as durable jobs. */
export function createChecker({
  state,
  files,
  jobs,
  workspaces,
  readFitness,
  fairRuns,
  confine,
}: CheckerOptions): Checker {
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
      files.remove(reports);
      files.makeFolder(reports);
      const confinement = confine(workspace);
      signal.throwIfAborted();
      running = await jobs.start({
        folder,
        argv: ['sh', '-c', check.command],
        cwd: workspace.path,
        env: { CAMPAIGN_JUNIT_PATH: junitPath },
        credentials: false,
        timeoutMs: check.timeoutMs,
        confinement: confinement && { ...confinement, writable: [...confinement.writable, reports] },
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
      failures: isSecret ? undefined : verdict.failures,
      reason: isSecret
        ? `With the held-out tests: ${verdict.status}${verdict.tally ? `, ${formatTally(verdict.tally)}` : ''}.`
        : verdict.reason,
    };
  }

  async function runChecks(trial: Trial, folder: string, leaseKey: string, signal: AbortSignal): Promise<TrialResult> {
    const { input, tree, without } = trial;
    const ownBuild = trial.checks.some((check) => check.ownBuild);
    const passed: TrialResult[] = [];
    try {
      for (const check of trial.checks) {
        signal.throwIfAborted();
        // Clean for each check, since the candidate's code could rewrite the tests of the next one.
        const lease = (): Promise<Lease> =>
          workspaces.lease(leaseKey, { input, tree, without, overlays: check.holdouts, ownBuild }, signal);
        const run = await runCheck(check, join(folder, nameOf(check)), lease, signal);
        const result = { ...run, check, log: relative(state, run.job.stdoutPath) };
        if (run.status !== 'GREEN') return { ...result, tally: (passed[0] ?? run).tally };
        passed.push(result);
      }
      const [first, ...later] = passed;
      return { ...(first as TrialResult), laterJobs: later.map(({ job }) => job) };
    } finally {
      // After an abort a job may still be running there, for the next start to adopt.
      if (!signal.aborted) workspaces.release(leaseKey);
    }
  }

  return async (trial, { signal }) => {
    const name = shortHash(sha256(JSON.stringify(trial.checks)));
    const result = await fairRuns(join(state, trial.key), name, (folder) =>
      runChecks(trial, folder, `${trial.key}/${name}`, signal),
    );
    if (result.status !== 'GREEN')
      files.write(failurePath(state, trial.key), JSON.stringify({ trial: { ...trial, checks: [] }, result }));
    return result;
  };
}

/** Where the last red trial of a key is described, for a repair to be shown. */
export const failurePath = (state: string, key: string): string => join(state, key, 'failure.json');

const nameOf = ({ command, holdouts }: Check): string => shortHash(sha256(JSON.stringify([command, holdouts])));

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
