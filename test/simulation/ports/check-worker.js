import { digest, shortHash } from '../../../actors/records/hash.ts';
import { judgeReading } from '../../../machines/round/verdict.ts';

/** The checks' half of the worker. `runCommand` says what a command does on a tree. */
export function createCheckWorker({ jobs, vault, runCommand }) {
  function start(key, check, tree) {
    const run = runCommand(check, tree, vault.filesOf(tree));
    return jobs.start(key, Math.min(run.ms, check.timeoutMs), () => run);
  }

  async function runCheck({ key, tree, watched }, check, signal) {
    signal.throwIfAborted();
    const jobKey = `${key}/${shortHash(digest([check.command, check.holdouts]))}`;
    const run = await (jobs.find(jobKey) ?? start(jobKey, check, tree)).wait(signal);
    const isLate = run.ms > check.timeoutMs;
    return {
      ...judgeReading(isLate ? TIMED_OUT : readingOf(run), check.expect),
      check,
      outcome: isLate ? 'timeout' : 'exited',
      exitCode: isLate ? null : run.exitCode,
      ms: Math.min(run.ms, check.timeoutMs),
      output: { stdout: run.stdout, stderr: run.stderr },
      log: `${jobKey}/stdout`,
      written: watched && [],
    };
  }

  return {
    async runChecks(trial, signal) {
      let first;
      for (const check of trial.checks) {
        const run = await runCheck(trial, check, signal);
        first ??= run;
        if (run.status !== 'GREEN') return { ...run, tally: first.tally };
      }
      return first;
    },
    hasQueue: () => false,
  };
}

const TIMED_OUT = { exitCode: null, tally: null, fault: { status: 'TIMEOUT', reason: 'The test command timed out.' } };

const readingOf = ({ exitCode, counted }) => ({
  exitCode,
  tally: { passed: Number(exitCode === 0), total: 1, metric: null, format: 'exit' },
  ...counted,
});
