import { countOf, type HeldTests, heldIn } from '../../machines/round/held-tests.ts';
import { expectationFrom } from '../../machines/round/tally.ts';
import type { EffectScope } from '../host/effects.ts';
import type { Check, TrialResult } from '../ports/worker.ts';
import { fitnessCheck, gateCheck, heldOutFolders } from '../proving/checks.ts';
import type { FrozenPlan } from '../records/records.ts';
import { type Detour, detourRound } from './blocked-tests.ts';
import { baseOf } from './head-runs.ts';
import { type SuiteWords, suiteWords } from './suite-words.ts';
import type { CommanderTools } from './tools.ts';

const SAMPLES = { least: 2, most: 4, withinMs: 10_000 } as const;
const NOT_FOUND = 127;

type Tools = Pick<CommanderTools, 'checker' | 'vault' | 'settings'>;

export interface HeldSuite extends Partial<SuiteWords> {
  /** What joins every gate. */
  gate: Check[];
  /** Tests that the base did not reach may have been red all along, so a candidate that passes this is only preferred. */
  preferred: Check[];
  written: string[];
}

export const NO_SUITE: HeldSuite = { gate: [], preferred: [], written: [] };

/** What a plan's `suite` holds, from its runs at the base. Those are made once, and nothing that they show is a refusal. */
export async function heldSuite(
  tools: Tools,
  frozen: FrozenPlan,
  scope: EffectScope,
  base = baseOf(tools.settings, frozen.base.tree),
): Promise<HeldSuite> {
  const { plan } = frozen;
  if (plan.suite === undefined) return NO_SUITE;
  if (plan.phases[0]?.fitness === plan.suite) return { ...NO_SUITE, ...suiteWords.same(plan.suite) };

  const { gateKey } = base;
  const without = heldOutFolders(frozen);
  const runOn = (tree: string, key: string, check: Check): Promise<TrialResult> =>
    tools.checker.run({ key, input: base.tree, tree, without, checks: [check], watched: [] }, scope);
  const { fitnessTimeout, gateTimeout } = plan.limits;
  const first = { ...gateCheck(plan, plan.suite), timeoutMs: fitnessTimeout * 1000 };
  // A suite that only just ends in time at the base must not fail a candidate by the clock.
  const check = { ...first, timeoutMs: Math.max(gateTimeout, 2 * fitnessTimeout) * 1000 };
  async function sample(
    { tree, command }: Detour,
    key: string,
    isTelling: (run: TrialResult) => unknown,
  ): Promise<[TrialResult, ...TrialResult[]]> {
    const run = await runOn(tree, key, { ...first, command });
    const runs: [TrialResult, ...TrialResult[]] = [run];
    const affordable = Math.min(Math.floor(SAMPLES.withinMs / run.ms), SAMPLES.most);
    const wanted = isTelling(run) ? Math.max(SAMPLES.least, affordable) : 1;
    while (runs.length < wanted) runs.push(await runOn(tree, `${key}/again-${runs.length}`, { ...check, command }));
    return runs;
  }

  const asItIs = { tree: base.tree, command: check.command };
  const ofBase = await sample(asItIs, gateKey, (run) => run.status === 'GREEN' || countOf(run));
  const [run] = ofBase;
  if (run.status === 'TIMEOUT' || run.exitCode === NOT_FOUND)
    return { ...NO_SUITE, ...suiteWords.nothing(plan.suite, run) };
  const written = run.written ?? [];
  const isGreen = ofBase.every(({ status }) => status === 'GREEN');
  if (isGreen && !run.names)
    return { ...NO_SUITE, written, gate: [bound(check, run, base.tree)], ...suiteWords.whole(plan.suite) };

  const [phase] = isGreen ? [] : plan.phases.slice(0, 1).filter(({ harness }) => harness.length === 0);
  const fitness = phase && (await runOn(base.tree, gateKey, fitnessCheck(frozen, phase)));
  const detour = fitness && (await detourRound(tools, base, run, fitness));
  const seen = new Set(run.names?.passed);
  const showsMore = ({ names }: TrialResult) => names?.passed.some((name) => !seen.has(name));
  const tests = heldIn(ofBase, detour ? await sample(detour, `${gateKey}/detour`, showsMore) : [], fitness);
  if (!tests) return { ...NO_SUITE, written, preferred: [check], ...suiteWords.nothing(plan.suite, run) };

  const holding = (held: HeldTests): Check => ({
    ...check,
    control: base.tree,
    held: { ...held, controlKey: `${gateKey}/control` },
    expect: { atLeast: held.count, names: held.passing },
  });
  const strict = holding({ ...tests, isStrict: true });
  return {
    written,
    gate: [isGreen ? strict : holding(tests)],
    preferred: isGreen ? [] : [strict],
    ...suiteWords.some(plan.suite, tests, ofBase),
  };
}

/** Measures the suite before any call. The plan then says what it holds, for the endings and the reports. */
export async function withHeldSuite(tools: Tools, frozen: FrozenPlan, scope: EffectScope) {
  const { note, proof } = await heldSuite(tools, frozen, scope);
  return { frozen: { ...frozen, suiteProof: proof }, notes: note ? [note] : [] };
}

const bound = (check: Check, { tally }: TrialResult, control: string): Check => ({
  ...check,
  control,
  expect: expectationFrom(tally),
});
