import { longestCleanPhaseMs, squadLimitsOf } from '../../machines/commander/budget.ts';
import type { Head, PhaseFacts } from '../../machines/commander/context.ts';
import type { Phase } from '../../machines/commander/plan.ts';
import type { OpenedPhase, PlanErrand } from '../../machines/commander/protocol.ts';
import { programsBehindScripts } from '../../machines/round/package-scripts.ts';
import { createScopeRules, type Scope } from '../../machines/round/scope.ts';
import type { Expectation } from '../../machines/round/tally.ts';
import type { Check, TrialResult } from '../checks/checker.ts';
import type { EffectScope } from '../host/effects.ts';
import { crownsAnything, requireSoundFitness, requireStillGreen, runAtHead } from './baselines.ts';
import { distinctChecks, expectationFrom, fitnessCheck, gateCheck, heldOutFolders } from './contracts.ts';
import type { FrozenPlan } from './records.ts';
import type { Resources } from './resources.ts';

const NAMED_GUARDED_FILES = 30;

/** Freezes the input and the contract that every squad of the phase is held to. */
export async function openPhase(
  resources: Resources,
  { planRef, head, index }: PlanErrand,
  scope: EffectScope,
): Promise<OpenedPhase> {
  const { records, settings } = resources;
  const frozen = records.get('plan', planRef);
  const { plan } = frozen;
  const phase = plan.phases[index] as Phase;
  const without = heldOutFolders(frozen);
  // Only now has the user approved the commands of a derived plan.
  if (index === 0 && settings.source.kind === 'mission') await requireSoundFitness(resources, frozen, head, scope);

  const gate = await provenGate(resources, frozen, index, head, scope);
  const needsHarness = phase.harness.length > 0;
  const fitness = fitnessCheck(frozen, phase);
  const baseline = needsHarness ? null : await runAtHead(resources, head, without, fitness, scope);
  const contractRef = records.put('contract', {
    planRef,
    phase: phase.id,
    input: head.tree,
    reviewInput: head.tree,
    without,
    scope: await scopeOf(resources, frozen, head, [phase], plan.phases.slice(0, index + 1)),
    fitness: { ...fitness, expect: expectationOf(phase, baseline) },
    gate,
  });
  const isAlreadyMet =
    baseline !== null &&
    crownsAnything(phase, baseline) &&
    (phase.expect ?? baseline.tally?.total) === baseline.tally?.total;
  resources.effects.announce({ type: 'phase.started', phase: phase.id, input: head.commit });
  if (isAlreadyMet) {
    resources.effects.announce({
      type: 'campaign.noted',
      message: `Earlier phases have turned the fitness of ${phase.id} green, so it is checkpointed as it stands.`,
    });
  }
  return {
    phase: {
      id: phase.id,
      contractRef,
      lineages: phase.lineages.map(({ id }) => id),
      needsHarness,
      wantsAdvisors: phase.advisors,
      medianRule: phase.expect === undefined,
    },
    isAlreadyMet,
    fitsWindow: longestCleanPhaseMs(phase, squadLimitsOf(plan.limits, settings.solPassClock)) <= windowMs(resources),
  };
}

export async function openFinalization(
  resources: Resources,
  { planRef, head, index }: PlanErrand,
  scope: EffectScope,
): Promise<PhaseFacts> {
  const frozen = resources.records.get('plan', planRef);
  const { plan, holdouts, base } = frozen;
  const without = heldOutFolders(frozen);
  const gate = await provenGate(resources, frozen, index, head, scope);
  const finalGate =
    plan.finalGate === undefined
      ? null
      : { ...gateCheck(resources, plan.finalGate), holdouts: Object.values(holdouts) };
  // The final gate may still be red, but a repair must not make it count fewer tests.
  const fitness = finalGate
    ? { ...finalGate, expect: countedLike(await runAtHead(resources, head, without, finalGate, scope)) }
    : (gate[0] as Check);
  const contract = {
    planRef,
    phase: null,
    input: head.tree,
    reviewInput: base.tree,
    without,
    scope: await scopeOf(resources, frozen, head, plan.phases, plan.phases),
    fitness,
    gate,
  };
  resources.effects.announce({ type: 'campaign.finalizing' });
  return {
    id: null,
    contractRef: resources.records.put('contract', contract),
    lineages: [],
    needsHarness: false,
    wantsAdvisors: true,
    medianRule: true,
  };
}

export const windowMs = ({ meter }: Resources): number => (meter.limits().window ?? Number.POSITIVE_INFINITY) * 1000;

/** The project's gate and the fitness of every earlier phase, each bound to the total that it has at the head. */
function provenGate(
  resources: Resources,
  frozen: FrozenPlan,
  index: number,
  head: Head,
  scope: EffectScope,
): Promise<Check[]> {
  const checks = distinctChecks([
    gateCheck(resources),
    ...frozen.plan.phases.slice(0, index).map((phase) => fitnessCheck(frozen, phase)),
  ]);
  return Promise.all(
    checks.map(async (check) => {
      const { tally } = await requireStillGreen(resources, head, heldOutFolders(frozen), check, scope);
      return { ...check, expect: expectationFrom(tally) };
    }),
  );
}

function expectationOf(phase: Phase, baseline: TrialResult | null): Expectation {
  const tally = baseline?.tally ?? null;
  const toBeat = baseline?.status === 'GREEN' && !phase.refactor ? (tally?.metric ?? undefined) : undefined;
  return { ...countedLike(baseline), exact: phase.expect, metricAbove: toBeat };
}

/** A baseline that crashed halfway binds too, or a candidate that exits before the first test would pass by its exit code. */
const countedLike = (baseline: TrialResult | null): Expectation =>
  expectationFrom(baseline?.tally ?? baseline?.reached ?? null);

/** What the `open` phases may change, under the tests of all `begun` ones. */
async function scopeOf(
  { vault }: Resources,
  frozen: FrozenPlan,
  head: Head,
  open: Phase[],
  begun: Phase[],
): Promise<Scope> {
  const { gate, finalGate, setup } = frozen.plan;
  const owns = [...new Set(open.flatMap((phase) => phase.owns))];
  // In the final pass, a file that one phase protects and another owns can still be repaired.
  const protects = open.flatMap((phase) => phase.protects).filter((glob) => open.length === 1 || !owns.includes(glob));
  const tests = [
    ...new Set([gate, finalGate, ...begun.map(({ fitness }) => fitness)].flatMap((command) => command ?? [])),
  ];
  const scripts = scriptsIn(await vault.read(head.tree, 'package.json'));
  const scope = {
    owns,
    protects: [...new Set(protects)],
    commands: [...tests, ...(setup ? [setup] : []), ...programsBehindScripts(tests, scripts)],
    frozen: [
      ...new Set([
        ...begun.flatMap(({ harness }) => harness),
        ...Object.values(frozen.holdouts).flatMap(({ path }) => path || []),
      ]),
    ],
  };
  const guarded = (await vault.list(head.tree)).filter(createScopeRules(scope).isGuarded);
  return { ...scope, guarded: guarded.slice(0, NAMED_GUARDED_FILES) };
}

function scriptsIn(manifest: Uint8Array | undefined): Record<string, unknown> {
  try {
    return JSON.parse(new TextDecoder().decode(manifest)).scripts ?? {};
  } catch {
    // With no readable manifest, no script can run.
    return {};
  }
}
