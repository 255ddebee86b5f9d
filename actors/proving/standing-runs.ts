import { failingAdditions } from '../../machines/round/held-tests.ts';
import type { Tally } from '../../machines/round/tally.ts';
import { isTestFile } from '../../machines/round/test-conventions.ts';
import { judgeReading } from '../../machines/round/verdict.ts';
import type { EffectScope } from '../host/effects.ts';
import type { TrialResult } from '../ports/worker.ts';
import { layoutOf } from '../records/packet.ts';
import type { Contract } from '../records/records.ts';
import { namedPaths } from '../text/named-paths.ts';
import { trialOf } from './checks.ts';
import { judgeSkips } from './raised-skips.ts';
import type { StandingTrees } from './standing-tests.ts';
import { runSteadily, type SingleTrial } from './steady-runs.ts';
import { onlyLacksAddedTests } from './threshold-runs.ts';
import type { ProvingTools } from './tools.ts';

const FINDS_NO_TESTS =
  /no tests? (files?|found|ran|to run)|(file or directory|could) not f[oi]u?nd|not importable|ran 0 tests/i;

interface Subject {
  contract: Contract;
  key: string;
  tree: string;
  standing: StandingTrees;
  isFitness: boolean;
}

/** Takes the green run of a candidate that added to the tests, and runs the same check on the tests as they stood. */
export async function judgeAsTheyStood(
  tools: Pick<ProvingTools, 'vault' | 'checker' | 'outcomes'>,
  { contract, key, tree, standing, isFitness }: Subject,
  own: TrialResult,
  scope: EffectScope,
): Promise<TrialResult> {
  const { check } = own;
  const { exact, ...expect } = check.expect;
  const writesTests = contract.scope.owns.every((glob) => isTestFile(glob) || isTestFile(`${glob}/any`));
  async function runOn(stood: string, name: string): Promise<TrialResult> {
    if (stood === tree) return judgeSkips(tools, { contract, tree, standing }, own, scope);
    const earlier = tools.outcomes.of(stood, check).runs.find(({ isGreen }) => isGreen);
    const trial = { ...layoutOf(contract, stood), key: earlier?.key ?? `${key}/${name}`, check: { ...check, expect } };
    const run = await pastThresholds(trial, await runSteadily(tools, trial, 1, scope));
    return judgeSkips(tools, { contract, tree: stood, standing }, { ...run, check }, scope);
  }

  /** Every test passed, and then the command failed. That does not count if it only misses the added tests. */
  async function pastThresholds(trial: SingleTrial, failed: TrialResult): Promise<TrialResult> {
    if (failed.status !== 'CRASH' || !isByRunner(failed.reached)) return failed;
    const run = (eased: string, command: string, name: string): Promise<TrialResult> =>
      tools.checker.run(trialOf(contract, `${trial.key}/${name}`, eased, [{ ...check, command, expect: {} }]), scope);
    const added = trial.tree === standing.bare ? standing.added : [];
    const subject = { tree: trial.tree, failed, own, ownTree: tree, added };
    if (!writesTests && !(await onlyLacksAddedTests({ vault: tools.vault, run }, subject))) return failed;
    const total = Math.max(failed.reached.total, expect.atLeast ?? 0);
    return { ...failed, status: 'GREEN', tally: { ...failed.reached, passed: total, total } };
  }

  // A command may rightly need the new test files. Only a runner's count tells that from a test that they disarm.
  // So does the plan, for a FITNESS line: new cases must not move its metric, unless tests are all that the phase owns.
  const isByLine = isFitness && own.tally?.format === 'fitness' && !writesTests;
  const bare = isByRunner(own.tally) || isByLine ? await runOn(standing.bare, 'without-new-tests') : undefined;
  const printed = `${bare?.reason}\n${bare?.output.stdout}\n${bare?.output.stderr}`;
  const hasOnlyNewTests = !expect.atLeast && FINDS_NO_TESTS.test(printed);
  const decides =
    bare &&
    (isByRunner(bare.tally) ||
      (bare.status === 'CRASH' && isByRunner(bare.reached)) ||
      (isFitness && !hasOnlyNewTests));
  const stood = decides
    ? bare
    : await runOn(
        standing.restored,
        standing.restored === standing.bare && bare ? 'without-new-tests' : 'as-they-stood',
      );
  if (stood.status !== 'GREEN')
    return {
      ...stood,
      check,
      reason: `It passes only with its own changes to the tests, and fails them as they stood. ${stood.reason}`,
    };

  const failing = check.held ? failingAdditions(check.held, own, stood) : [];
  if (failing.length > 0) return { ...own, status: 'RED', reason: `Tests that it adds fail: ${namedPaths(failing)}.` };

  const [total = 0, ownTotal] = [stood.tally?.total, own.tally?.total];
  // The objective may be to write tests, and then `expect` counts them.
  const wanted = ownTotal === exact && total === expect.atLeast ? undefined : exact;
  const verdicts = [
    judgeReading({ exitCode: 0, tally: own.tally }, { atLeast: total }),
    judgeReading({ exitCode: 0, tally: stood.tally }, { exact: wanted }),
  ];
  return { ...own, ...(verdicts.find(({ status }) => status !== 'GREEN') ?? { tally: stood.tally }) };
}

const isByRunner = (tally: Tally | null | undefined): tally is Tally =>
  tally !== null && tally !== undefined && tally.format !== 'exit' && tally.format !== 'fitness';
