import type { Head } from '../../machines/commander/context.ts';
import { countOf, failuresIn, type HeldTests, heldIn, withoutFiles } from '../../machines/round/held-tests.ts';
import { expectationFrom } from '../../machines/round/tally.ts';
import type { EffectScope } from '../host/effects.ts';
import type { Vault } from '../ports/vault.ts';
import type { Check, TrialResult } from '../ports/worker.ts';
import { fitnessCheck, gateCheck, heldOutFolders } from '../proving/checks.ts';
import type { FrozenPlan } from '../records/records.ts';
import { type Detour, detoursOf, uncompiledIn } from './blocked-tests.ts';
import { baseOf, samplesOf } from './head-runs.ts';
import { type SuiteWords, suiteWords } from './suite-words.ts';
import type { CommanderTools } from './tools.ts';

const NOT_FOUND = 127;
const MOST_COMPILES = 5;

type Tools = Pick<CommanderTools, 'checker' | 'vault' | 'settings'>;
type Runs = [TrialResult, ...TrialResult[]];
type Sample = (detour: Detour, key: string, isWorthMore: (run: TrialResult) => unknown) => Promise<Runs>;

export interface HeldSuite extends Partial<SuiteWords> {
  /** What joins every gate. */
  gate: Check[];
  /** Tests that the base did not reach may have been red all along, so a candidate that passes this is only preferred. */
  preferred: Check[];
  written: string[];
  /** Where nothing is held: the run that shows why. */
  idleRun?: TrialResult;
}

export const NO_SUITE: HeldSuite = { gate: [], preferred: [], written: [] };

/** What a plan's `suite` holds, from its runs at the base. Those are made once. */
export async function heldSuite(
  tools: Tools,
  frozen: FrozenPlan,
  scope: EffectScope,
  base = baseOf(tools.settings, frozen.base.tree),
): Promise<HeldSuite> {
  const { plan } = frozen;
  const { suite } = plan;
  if (suite === undefined) return NO_SUITE;
  if (plan.phases[0]?.fitness === suite) return { ...NO_SUITE, ...suiteWords.same(suite) };

  const { gateKey, checkpoints } = base;
  const without = heldOutFolders(frozen);
  const runOn = (tree: string, key: string, check: Check): Promise<TrialResult> =>
    tools.checker.run({ key, input: base.tree, tree, without, checkpoints, checks: [check], watched: [] }, scope);
  const { fitnessTimeout, gateTimeout } = plan.limits;
  const first = { ...gateCheck(plan, suite), timeoutMs: fitnessTimeout * 1000 };
  // A suite that only just ends in time at the base must not fail a candidate by the clock.
  const check = { ...first, timeoutMs: Math.max(gateTimeout, 2 * fitnessTimeout) * 1000 };
  const sample: Sample = async ({ tree, command }, key, isWorthMore) => {
    const runs: Runs = [await runOn(tree, key, { ...first, command })];
    const wanted = isWorthMore(runs[0]) ? samplesOf(runs[0]) : 1;
    while (runs.length < wanted) runs.push(await runOn(tree, `${key}/again-${runs.length}`, { ...check, command }));
    return runs;
  };

  const nothing = (idleRun: TrialResult): HeldSuite => ({
    ...NO_SUITE,
    idleRun,
    ...suiteWords.nothing(suite, idleRun),
  });
  const asItIs = { tree: base.tree, command: check.command };
  const ofBase = await sample(asItIs, gateKey, (run) => run.status === 'GREEN' || countOf(run));
  const [run] = ofBase;
  if (run.status === 'TIMEOUT' || run.exitCode === NOT_FOUND) return nothing(run);
  const written = run.written ?? [];
  const keptGreen = ({ tally }: TrialResult, control: string, words: SuiteWords): HeldSuite => ({
    ...NO_SUITE,
    ...words,
    written,
    gate: [{ ...check, control, expect: expectationFrom(tally) }],
  });
  if (areGreen(ofBase) && !run.names) return keptGreen(run, base.tree, suiteWords.whole(suite));

  const [phase] = areGreen(ofBase) ? [] : plan.phases.slice(0, 1).filter(({ harness }) => harness.length === 0);
  const fitness = phase && (await runOn(base.tree, gateKey, fitnessCheck(frozen, phase)));
  const detours = fitness ? await detoursOf(tools, base, run, fitness) : [];
  const beyond = await runsBeyond(tools.vault, sample, detours, base, run);
  // Every right candidate would reach the step that does not end.
  if (beyond?.runs[0].status === 'TIMEOUT') return nothing(beyond.runs[0]);
  // Then nothing turns the suite red but the failing test's file, or a candidate.
  const cleared = beyond && beyond.lacks !== 'new code' && areGreen(beyond.runs) ? beyond : undefined;
  const isNamed = Boolean(run.names ?? beyond?.runs[0].names);
  if (cleared && fitness && !isNamed && !cleared.uncompiled.length && failuresIn(run) <= failuresIn(fitness))
    return keptGreen(cleared.runs[0], cleared.tree, suiteWords.cleared(suite));
  const found = heldIn(ofBase, beyond?.runs ?? [], fitness);
  if (!found) return { ...nothing(run), written, preferred: [check] };

  const barsUnnamed = areGreen(ofBase) || (isNamed && cleared !== undefined);
  // A test that the user has not committed never passed, so it is not owed.
  const tests = {
    ...found,
    barsUnnamed,
    barsUnknown: barsUnnamed && cleared?.lacks !== 'new tests',
    uncompiled: beyond?.uncompiled,
  };
  const holding = (held: HeldTests): Check => ({
    ...check,
    control: base.tree,
    held: { ...held, controlKey: `${gateKey}/control` },
    expect: { atLeast: held.count, names: held.passing },
  });
  const isWhole = tests.barsUnknown && !tests.uncompiled?.length;
  return {
    written,
    gate: [holding(tests)],
    preferred: isWhole ? [] : [holding({ ...found, barsUnnamed: true, barsUnknown: true })],
    ...suiteWords.some(suite, tests, ofBase),
  };
}

const areGreen = (runs: TrialResult[]): boolean => runs.every(({ status }) => status === 'GREEN');

/** The runs of the first detour that gets further than the base did. */
async function runsBeyond(vault: Vault, sample: Sample, detours: Detour[], base: Head, atBase: TrialResult) {
  const seen = new Set(atBase.names?.passed);
  const showsMore = ({ names, status }: TrialResult) =>
    names ? names.passed.some((name) => !seen.has(name)) : status === 'GREEN';
  for (const [index, detour] of detours.entries()) {
    const { tree, command } = detour;
    const uncompiled: string[] = [];
    for (let nth = 0; nth < MOST_COMPILES; nth++) {
      const runs = await sample(
        { tree, command: withoutFiles(uncompiled, command) },
        `${base.gateKey}/detour-${index}`,
        showsMore,
      );
      if (showsMore(runs[0]) || ['GREEN', 'TIMEOUT'].includes(runs[0].status)) {
        // A candidate has another version of these.
        const changed = new Set((await vault.diff(base.tree, tree)).map(({ path }) => path));
        return { ...detour, runs, uncompiled: uncompiled.filter((path) => !changed.has(path)) };
      }
      const more = countOf(atBase) ? [] : await uncompiledIn(vault, tree, runs[0]);
      if (more.length === 0) break;
      uncompiled.push(...more);
    }
  }
  return undefined;
}

/** Measures the suite before any call. The plan then says what it holds, for the endings and the reports. */
export async function withHeldSuite(tools: Tools, frozen: FrozenPlan, scope: EffectScope) {
  const { note, proof, idleRun } = await heldSuite(tools, frozen, scope);
  return { frozen: { ...frozen, suiteProof: proof }, notes: note ? [note] : [], idleRun };
}
