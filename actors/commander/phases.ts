import { longestCleanPhaseMs, squadLimitsOf } from '../../machines/commander/budget.ts';
import type { Head, PhaseFacts } from '../../machines/commander/context.ts';
import { NO_GATE, type Phase } from '../../machines/commander/plan.ts';
import type { OpenedPhase, PhaseInput } from '../../machines/commander/protocol.ts';
import { shapesOf } from '../../machines/round/byproducts.ts';
import { mayHoldInlineTests } from '../../machines/round/kept-tests/inline/languages.ts';
import { needsMedianRule } from '../../machines/round/ranking.ts';
import { type Expectation, expectationFrom } from '../../machines/round/tally.ts';
import { isTestFile } from '../../machines/round/test-conventions.ts';
import { judgeReading } from '../../machines/round/verdict.ts';
import { commanderFolder } from '../../machines/state-folder.ts';
import type { EffectScope } from '../host/effects.ts';
import type { Check, TrialResult } from '../ports/worker.ts';
import {
  distinctChecks,
  fitnessCheck,
  gateCheck,
  heldOutFolders,
  lastingChecks,
  laterChecks,
  NOTHING,
} from '../proving/checks.ts';
import type { EvidenceFolder } from '../records/evidence.ts';
import type { FrozenPlan } from '../records/records.ts';
import { crownsAnything, flakinessWarnings, requireStillGreen } from './baselines.ts';
import { briefingOf } from './briefing.ts';
import { requireFreeRefs } from './free-refs.ts';
import { baseOf, type HeadRunner, runnerAt } from './head-runs.ts';
import { type HeldSuite, heldSuite } from './held-suite.ts';
import type { Meter } from './meter.ts';
import { requireSoundFitness } from './phase-problems.ts';
import { scopeOf } from './phase-scope.ts';
import { mayTry } from './plans.ts';
import { surveyOf } from './surveying.ts';
import type { CommanderTools } from './tools.ts';

/** Freezes the input and the contract that every squad of the phase is held to. */
export async function openPhase(
  { records, evidence, vault, repository, checker, outcomes, settings, meter, announce }: CommanderTools,
  { planRef, head, index, dismissed, proven = [] }: PhaseInput,
  scope: EffectScope,
): Promise<OpenedPhase> {
  const frozen = records.get('plan', planRef);
  const { plan } = frozen;
  const phase = plan.phases[index] as Phase;
  const without = heldOutFolders(frozen);
  const atHead = runnerAt({ checker, outcomes }, head, without, scope);
  // Only now has the user approved the commands of a derived plan.
  if (index === 0 && settings.source.kind === 'mission') {
    await requireFreeRefs({ repository, settings, evidence, announce }, plan);
    await requireSoundFitness(atHead, await surveyOf({ vault, repository }, frozen, head.tree), frozen);
    for (const message of mayTry(settings) ? [] : await flakinessWarnings(atHead, frozen, outcomes))
      announce({ type: 'campaign.noted', message });
  }

  const atBase = runnerAt({ checker, outcomes }, baseOf(settings, frozen.base.tree), without, scope);
  const suite = await heldSuite({ checker, vault, settings }, frozen, scope);
  const gate = [
    ...(await provenGate({ atHead, atBase }, head, frozen, index)),
    ...suite.gate,
    ...lastingChecks(records, plan, proven, head.tree),
  ];
  const needsHarness = phase.harness.length > 0;
  const fitness = fitnessCheck(frozen, phase);
  const baseline = needsHarness ? null : (await atHead.sample(fitness)).run;
  const mayHaveGrown =
    phase.expect !== undefined &&
    !needsHarness &&
    (await vault.diff(frozen.base.tree, head.tree)).some(({ path }) => isTestFile(path) || mayHoldInlineTests(path));
  const expect = expectationOf(phase, baseline, needsHarness ? null : await atBase.run(fitness), mayHaveGrown);
  const isAlreadyMet =
    baseline !== null &&
    crownsAnything(phase, baseline) &&
    judgeReading({ exitCode: 0, tally: baseline.tally }, expect).status === 'GREEN';
  const rules = await scopeOf(vault, frozen, head.tree, [phase], plan.phases.slice(0, index + 1));
  const contractRef = records.put('contract', {
    planRef,
    phase: phase.id,
    input: head.tree,
    reviewInput: isAlreadyMet ? frozen.base.tree : head.tree,
    without,
    checkpoints: head.checkpoints,
    scope: { ...rules.scope, written: await writtenBy(atBase, frozen, baseline && (await atHead.run(fitness)), suite) },
    fitness: {
      ...fitness,
      expect: { ...expect, names: needsHarness || rules.freesTests ? undefined : await atHead.namesOf(fitness) },
    },
    gate: rules.freesTests
      ? gate.map((check) => ({
          ...check,
          expect: { format: check.expect.format, metricAbove: check.expect.metricAbove },
        }))
      : gate,
    dismissed,
    proven,
    later: [...laterChecks(frozen, index), ...suite.preferred],
    recentCommits: await repository.recentMessages(settings.base),
    ...(await briefingOf({ vault, records, atHead }, frozen, [phase], needsHarness ? gate : [...gate, fitness])),
  });
  announce({ type: 'phase.started', phase: phase.id, input: head.commit });
  if (isAlreadyMet) {
    announce({
      type: 'campaign.noted',
      message: `Earlier phases have turned the fitness of ${phase.id} green, so only the advisors are called, to check its objective.`,
    });
  }
  return {
    phase: {
      id: phase.id,
      contractRef,
      lineages: phase.lineages.map(({ id }) => id),
      needsHarness,
      wantsAdvisors: phase.advisors || isAlreadyMet,
      medianRule: needsMedianRule(expect),
    },
    isAlreadyMet,
    fitsWindow:
      settings.isFix ||
      longestCleanPhaseMs(phase, squadLimitsOf(plan.limits, settings.solPassClock)) <= windowMs(meter),
  };
}

export async function openFinalization(
  { records, evidence, vault, repository, checker, outcomes, settings, announce }: CommanderTools,
  { planRef, head, index, dismissed, proven = [] }: PhaseInput,
  scope: EffectScope,
): Promise<PhaseFacts> {
  const frozen = records.get('plan', planRef);
  const { plan, base } = frozen;
  const without = heldOutFolders(frozen);
  const atHead = runnerAt({ checker, outcomes }, head, without, scope);
  const atBase = runnerAt({ checker, outcomes }, baseOf(settings, base.tree), without, scope);
  const suite = await heldSuite({ checker, vault, settings }, frozen, scope);
  const gate = [
    ...(await provenGate({ atHead, atBase }, head, frozen, index)),
    ...suite.gate,
    ...lastingChecks(records, plan, proven, head.tree),
  ];
  const fitness = await finalFitness(atHead, frozen, gate);
  const rules = await scopeOf(vault, frozen, head.tree, plan.phases, plan.phases);
  const contract = {
    planRef,
    phase: null,
    input: head.tree,
    reviewInput: base.tree,
    without,
    checkpoints: head.checkpoints,
    scope: { ...rules.scope, written: await writtenBy(atBase, frozen, null, suite) },
    fitness,
    gate,
    dismissed,
    proven,
    later: suite.preferred,
    recentCommits: await repository.recentMessages(settings.base),
    ...(await briefingOf({ vault, records, atHead }, frozen, plan.phases, [...gate, fitness])),
  };
  announce({ type: 'campaign.finalizing' });
  return {
    id: null,
    contractRef: records.put('contract', contract),
    lineages: [],
    needsHarness: false,
    wantsAdvisors: true,
    medianRule: needsMedianRule(fitness.expect),
    firstSerial: freeSerial(evidence, null),
  };
}

/** Effects adopt what they find under their keys, so the numbers go on from those of an earlier time. */
export const freeSerial = (evidence: EvidenceFolder, phase: string | null): number =>
  1 + Math.max(0, ...evidence.list(commanderFolder(phase)).map((name) => Number.parseInt(name, 10) || 0));

/** The plan's final gate, or else the project's gate. It may still be red, but a repair must not make it count fewer tests. */
export async function finalFitness(atHead: HeadRunner, frozen: FrozenPlan | null, gate: Check[]): Promise<Check> {
  if (frozen?.plan.finalGate === undefined) return gate[0] ?? NOTHING;
  const { plan, holdouts, base } = frozen;
  const check = { ...gateCheck(plan, plan.finalGate), holdouts: Object.values(holdouts), control: base.tree };
  return { ...check, expect: { ...countedLike(await atHead.run(check)), names: await atHead.namesOf(check) } };
}

export const windowMs = (meter: Meter): number => (meter.limits().window ?? Number.POSITIVE_INFINITY) * 1000;

/** The project's gate and the fitness of every earlier phase, each bound to the tests that it runs at the head. */
export function provenGate(
  { atHead, atBase }: Record<'atHead' | 'atBase', HeadRunner>,
  head: Head,
  frozen: FrozenPlan,
  index: number,
): Promise<Check[]> {
  const improved = frozen.plan.phases
    .slice(0, index)
    .filter(({ refactor }) => !refactor)
    .map((phase) => fitnessCheck(frozen, phase).command);
  const ofProject = gateCheck(frozen.plan);
  const checks = distinctChecks([
    ...(frozen.plan.gate === NO_GATE ? [] : [ofProject]),
    ...frozen.plan.phases.slice(0, index).map((phase) => fitnessCheck(frozen, phase)),
  ]);
  return Promise.all(
    checks.map(async (check) => {
      const { tally } = await requireStillGreen(atHead, head, check);
      // A metric that a phase raised may not sink to where it began.
      const metric = improved.includes(check.command) ? (tally?.metric ?? null) : null;
      const first = metric === null ? null : await atBase.run(check);
      const began = first?.status === 'GREEN' ? (first.tally?.metric ?? null) : null;
      const metricAbove = metric !== null && began !== null && began < metric ? began : undefined;
      const expect = { ...expectationFrom(tally), metricAbove, names: await atHead.namesOf(check) };
      return { ...check, expect, control: check === ofProject ? frozen.base.tree : head.tree };
    }),
  );
}

/** What the project's gate, its suite and a run of the fitness, leave in a workspace by themselves. */
export const writtenBy = async (
  atBase: HeadRunner,
  { plan }: FrozenPlan,
  fitness: TrialResult | null,
  suite: HeldSuite,
): Promise<string[]> =>
  shapesOf([...suite.written, ...((await atBase.run(gateCheck(plan))).written ?? []), ...(fitness?.written ?? [])]);

/** The run at the base binds too, or an earlier phase could cut this one's tests short. */
export function expectationOf(
  phase: Phase,
  baseline: TrialResult | null,
  atBase: TrialResult | null,
  mayHaveGrown: boolean,
): Expectation {
  const tally = baseline?.tally ?? null;
  const toBeat = baseline?.status === 'GREEN' && !phase.refactor ? (tally?.metric ?? undefined) : undefined;
  const [now, first] = [countedLike(baseline), countedLike(atBase)];
  const counted = (first.atLeast ?? -1) > (now.atLeast ?? -1) ? first : now;
  // The plan could not know of the tests that earlier winners added.
  const total = mayHaveGrown ? { atLeast: Math.max(counted.atLeast ?? 0, phase.expect ?? 0) } : { exact: phase.expect };
  return { ...counted, ...total, metricAbove: toBeat };
}

/** A baseline that crashed halfway binds too, or a candidate that exits before the first test would pass by its exit code. */
const countedLike = (baseline: TrialResult | null): Expectation =>
  expectationFrom(baseline?.tally ?? baseline?.reached ?? null);
