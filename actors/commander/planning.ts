import * as z from 'zod';
import type { Head, PlanFacts } from '../../machines/commander/context.ts';
import { NO_GATE, type Plan, planSchema } from '../../machines/commander/plan.ts';
import { checkPlan, describeProblem } from '../../machines/commander/plan-checks.ts';
import type { PhaseInput } from '../../machines/commander/protocol.ts';
import { withMeantPaths } from '../../machines/commander/soundness/typed-paths.ts';
import { CampaignError } from '../../machines/errors.ts';
import { STATE_FOLDER } from '../../machines/state-folder.ts';
import { defer } from '../host/deferred.ts';
import type { EffectScope } from '../host/effects.ts';
import type { Vault } from '../ports/vault.ts';
import type { TrialResult } from '../ports/worker.ts';
import { derivePrompt } from '../prompts/planning.ts';
import { gateEvent, heldOutFolders } from '../proving/checks.ts';
import type { Enclosures } from '../records/enclosures.ts';
import { readGuides } from '../records/guides.ts';
import type { FrozenPlan } from '../records/records.ts';
import { flakinessWarnings, requireGreenBase, sandboxWarnings } from './baselines.ts';
import { asFixRefusal, requireFixable } from './fix-preflight.ts';
import { requireFreeRefs } from './free-refs.ts';
import { baseOf, runnerAt } from './head-runs.ts';
import { withHeldSuite } from './held-suite.ts';
import {
  proposalProblems,
  requireSoundFinalGate,
  requireSoundFitness,
  requireSoundPaths,
  requireSoundSuite,
} from './phase-problems.ts';
import { adoptPlan, mayTry } from './plans.ts';
import { rehearseSetup } from './sandbox-proofs.ts';
import { surveyOf } from './surveying.ts';
import type { CommanderTools } from './tools.ts';

/** A base that is refused within this time costs no call. After it, the CMDR plans while the base's tests run. */
const HEAD_START_MS = 10_000;

const texts = z.array(z.string());

// The user's commands, limits and grants have no place in it, so a model's plan cannot touch them.
const derivedPlan = z.strictObject({
  name: z.string().describe('A short id for the campaign, in lower case with hyphens'),
  deliverables: texts.min(1),
  phases: z
    .array(
      z.strictObject({
        id: z.string(),
        objective: z.string(),
        needs: texts.describe('Ids of the phases that it builds on'),
        covers: texts.min(1),
        owns: texts.min(1),
        protects: texts,
        fitness: z.string(),
        expect: z.int().min(1).nullable(),
        harness: texts,
        refactor: z.boolean(),
        lineages: z
          .array(z.strictObject({ id: z.string(), brief: z.string() }))
          .min(1)
          .max(6),
      }),
    )
    .min(1),
});

const ANY_PHASE = planSchema.shape.phases.element.parse({
  id: 'any',
  objective: 'Anything.',
  owns: ['**'],
  harness: ['**'],
  fitness: 'false',
  lineages: [{ id: 'any', brief: 'Anyhow.' }],
});

export async function proveBase({ vault, settings }: Pick<CommanderTools, 'vault' | 'settings'>): Promise<Head> {
  const { tree } = await vault.importCommit(settings.base);
  return baseOf(settings, tree);
}

export async function derivePlan(tools: CommanderTools, head: Head, scope: EffectScope): Promise<string> {
  const { records, vault, settings, judge, clock, confirmUnits } = tools;
  const mission = records.get('text', settings.source.ref);
  const sound = requireSoundBase(tools, head, mission, scope);
  const late = defer<undefined>();
  const cancel = clock.at(clock.now() + HEAD_START_MS, () => late.resolve(undefined), true);
  const gate = await Promise.race([sound, late.promise]).finally(cancel);
  await confirmUnits(scope);
  const guides = await readGuides(vault, head.tree, { folder: settings.project.folder, owns: [], without: [] });
  const enclosures: Enclosures = new Map();
  const planOf = ({ phases, ...rest }: z.infer<typeof derivedPlan>): ReturnType<typeof checkPlan> =>
    checkPlan({
      ...rest,
      mission,
      ...settings.project,
      phases: phases.map((phase) => ({ ...phase, expect: phase.expect ?? undefined })),
    });
  async function problemsOf(plan: Plan): Promise<string[]> {
    await sound;
    const frozen = await freezePlan(vault, plan, head);
    return proposalProblems(tools, frozen, frozen.plan, head, scope);
  }
  const planning = judge(
    {
      name: 'plan',
      key: STATE_FOLDER.planning.key(settings.id),
      place: { generation: 0 },
      prompt: derivePrompt(mission, settings.project, gate?.ms, { guides, enclosures }),
      enclosures,
      schema: derivedPlan,
      layout: { input: head.tree, tree: head.tree, without: [] },
      async vet(derived) {
        const checked = planOf(derived);
        const problems = 'plan' in checked ? await problemsOf(checked.plan) : checked.problems.map(describeProblem);
        return problems.length > 0 ? `${problems.join('\n')}\n\nThat answer was:\n${JSON.stringify(derived)}` : null;
      },
    },
    scope,
  );
  const [{ answer, complaint, settle }] = await Promise.all([planning, sound]);
  const checked = answer && !complaint ? planOf(answer) : undefined;
  if (!checked || !('plan' in checked)) {
    throw new CampaignError(
      'BAD_PLAN',
      `The CMDR gave no usable plan. Sharpen the mission, or write a plan file. Its last answer: ${complaint?.split('\n\nThat answer was:')[0]}`,
    );
  }
  settle();
  return records.put('draft', checked.plan);
}

async function requireSoundBase(
  tools: CommanderTools,
  head: Head,
  mission: string,
  scope: EffectScope,
): Promise<TrialResult> {
  const atBase = runnerAt(tools, head, [], scope);
  const { run } = await requireGreenBase(atBase, tools);
  // A final gate that no plan could turn green is for the user to mend, and not for the CMDR.
  const anyPlan = { ...tools.settings.project, name: 'any', mission, deliverables: [], phases: [ANY_PHASE] };
  await requireSoundFinalGate(atBase, await surveyOf(tools, { plan: anyPlan, holdouts: {} }, head.tree));
  return run;
}

export const validatePlan = (tools: CommanderTools, input: PhaseInput, scope: EffectScope): Promise<PlanFacts> =>
  provePlan(tools, input, scope).catch(async (error) => {
    throw tools.settings.isFix ? await asFixRefusal(tools, error) : error;
  });

/** Everything that can refuse a campaign, and only then the first call. */
async function provePlan(tools: CommanderTools, { planRef, head }: PhaseInput, scope: EffectScope): Promise<PlanFacts> {
  const { records, vault, outcomes, settings, confirmUnits, announce } = tools;
  const frozen = await freezePlan(vault, records.get('draft', planRef), head);
  await requireFreeRefs(tools, frozen.plan);
  const survey = await surveyOf(tools, frozen, head.tree);
  await requireSoundPaths(survey);
  const atBase = runnerAt(tools, head, heldOutFolders(frozen), scope);
  const { run: baseline, warning } = await requireGreenBase(atBase, tools);
  await requireSoundFinalGate(atBase, survey);
  if (tools.withholdsCredentials) await rehearseSetup(tools, head, heldOutFolders(frozen), scope);
  if (settings.isFix) await requireFixable(tools, atBase, survey, frozen);
  else if (settings.source.kind === 'plan') await requireSoundFitness(atBase, survey, frozen);
  const held = await withHeldSuite(tools, frozen, scope);
  if (!settings.isSuiteProposed) await requireSoundSuite(survey, held.idleRun);
  const warnings = [
    ...held.notes,
    ...(warning ? [warning] : []),
    ...(mayTry(settings) || settings.source.kind === 'plan' ? await flakinessWarnings(atBase, frozen, outcomes) : []),
    ...(settings.choices.sandbox ? await sandboxWarnings(atBase, frozen) : []),
  ];
  for (const message of warnings) announce({ type: 'campaign.noted', message });
  await confirmUnits(scope);
  if (frozen.plan.gate !== NO_GATE) announce(gateEvent({ generation: 0 }, 'baseline', baseline));
  return adoptPlan(tools, held.frozen);
}

export async function freezePlan(vault: Vault, plan: Plan, head: Head): Promise<FrozenPlan> {
  const { bytes } = await vault.importCommit(head.commit);
  const holdouts: FrozenPlan['holdouts'] = {};
  for (const { id, holdout } of plan.phases) if (holdout) holdouts[id] = await vault.importHoldout(holdout, head.tree);
  return { plan: withMeantPaths(plan, await vault.list(head.tree)), holdouts, base: { tree: head.tree, bytes } };
}
