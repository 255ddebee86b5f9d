import { brokenIn, heldReading, renamedIn, withoutFiles } from '../../machines/round/held-tests.ts';
import { judgeReading } from '../../machines/round/verdict.ts';
import type { Check, Trial, TrialResult } from '../ports/worker.ts';
import { checkpointsUpTo } from '../records/packet.ts';
import { namedPaths } from '../text/named-paths.ts';

const CONTROL_RUNS = { most: 8, withinMs: 120_000 } as const;
const TRIES_OF_A_FLAKY_TEST = 6;

type RunChecks = (trial: Trial) => Promise<TrialResult>;
type HeldCheck = Check & Required<Pick<Check, 'held'>>;

/** The suite as it is, which a worker runs like any other command. */
export const unheld = ({ held: _, ...check }: Check): Check => ({ ...check, expect: {} });

/** Runs a suite that may be red, and gives the result of the tests that it holds. */
export async function runHeld(runChecks: RunChecks, trial: Trial, check: HeldCheck): Promise<TrialResult> {
  const command = withoutFiles(check.held.uncompiled ?? [], check.command);
  const whole = { ...trial, checks: [{ ...unheld(check), command }] };
  const run = await runChecks(whole);
  const reading = heldReading(check.held, run, await flakyAmong(runChecks, whole, check, brokenIn(check.held, run)));
  if (!reading) return { ...run, check };
  const { outcome, output, log, ms, written, undone } = run;
  const renamed = renamedIn(check.held, run);
  const names = check.expect.names?.filter((name) => !renamed.includes(name));
  const verdict = judgeReading(reading, { ...check.expect, names });
  const broken = reading.names?.failed ?? [];
  const reason = broken.length > 0 ? `It breaks other tests of the suite: ${namedPaths(broken)}.` : verdict.reason;
  return { ...verdict, reason, check, exitCode: reading.exitCode, outcome, output, log, ms, written, undone };
}

/** Flaky tests that the first runs of the base missed: each also fails without the candidate, and also passes with it. */
async function flakyAmong(
  runChecks: RunChecks,
  trial: Trial,
  { control, held }: HeldCheck,
  broken: string[],
): Promise<string[]> {
  if (!control || broken.length === 0) return [];
  const { without, checks } = trial;
  const atControl = { input: control, tree: control, without, checkpoints: checkpointsUpTo(trial, control), checks };
  let unexplained = broken;
  for (let nth = 0, ms = 0; unexplained.length > 0; nth++) {
    if (nth >= CONTROL_RUNS.most || ms >= CONTROL_RUNS.withinMs) return [];
    const run = await runChecks({ ...atControl, key: `${held.controlKey}-${nth}` });
    unexplained = unexplained.filter((name) => !run.names?.failed.includes(name));
    ms += run.ms;
  }
  let neverPassed = broken;
  for (let nth = 1; nth <= TRIES_OF_A_FLAKY_TEST && neverPassed.length > 0; nth++) {
    const { names } = await runChecks({ ...trial, key: `${trial.key}/retry-${nth}`, watched: undefined });
    neverPassed = neverPassed.filter((name) => !names?.passed.includes(name));
  }
  return broken.filter((name) => !neverPassed.includes(name));
}
