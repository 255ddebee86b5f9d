import * as z from 'zod';
import { squadLimitsOf, worstCaseOf } from '../../machines/commander/budget.ts';
import type { Head, PlanFacts } from '../../machines/commander/context.ts';
import type { Phase, Plan } from '../../machines/commander/plan.ts';
import { checkPlan, describeProblem } from '../../machines/commander/plan-checks.ts';
import type { PhaseInput } from '../../machines/commander/protocol.ts';
import { CampaignError } from '../../machines/errors.ts';
import { STANDARD_MODELS } from '../../machines/round/roster.ts';
import type { EffectScope } from '../host/effects.ts';
import { derivePrompt } from '../prompts/planning.ts';
import { baseOf, fitnessProblems, requireGreenBase, requireSoundFitness } from './baselines.ts';
import { heldOutFolders } from './contracts.ts';
import { decide } from './decide.ts';
import { gateEvent } from './proving.ts';
import type { FrozenPlan } from './records.ts';
import type { Resources } from './resources.ts';

export const UNITS = { role: 'unit', model: STANDARD_MODELS.lead.model } as const;

export const branchOf = (name: string): string => `campaign/${name}`;
export const tagOf = (id: string): string => `GOLD/${id}`;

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

export async function proveBase({ vault, settings }: Resources): Promise<Head> {
  const { tree } = await vault.importCommit(settings.base);
  return baseOf(settings, tree);
}

export async function derivePlan(resources: Resources, head: Head, scope: EffectScope): Promise<string> {
  const { records, settings } = resources;
  const mission = records.get('text', settings.source.ref);
  await requireGreenBase(resources, head, [], scope);
  await resources.backends.confirm(UNITS, scope);
  const planOf = ({ phases, ...rest }: z.infer<typeof derivedPlan>): ReturnType<typeof checkPlan> =>
    checkPlan({
      ...rest,
      mission,
      ...settings.project,
      phases: phases.map((phase) => ({ ...phase, expect: phase.expect ?? undefined })),
    });
  const { answer, complaint, settle } = await decide(
    resources,
    {
      name: 'plan',
      key: `planning/${settings.id}`,
      place: { generation: 0 },
      prompt: derivePrompt(mission, settings.project),
      schema: derivedPlan,
      layout: { input: head.tree, tree: head.tree, without: [] },
      async vet(derived) {
        const checked = planOf(derived);
        const problems =
          'plan' in checked
            ? await launchProblems(resources, await freezePlan(resources, checked.plan, head), head, scope)
            : checked.problems.map(describeProblem);
        return problems.length > 0 ? `${problems.join('\n')}\n\nThat answer was:\n${JSON.stringify(derived)}` : null;
      },
    },
    scope,
  );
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

/** Everything that can refuse a campaign, and only then the first call. */
export async function validatePlan(
  resources: Resources,
  { planRef, head }: PhaseInput,
  scope: EffectScope,
): Promise<PlanFacts> {
  const frozen = await freezePlan(resources, resources.records.get('draft', planRef), head);
  const { name, phases } = frozen.plan;
  const taken = await takenRefsProblems(resources, name, phases);
  if (taken.length > 0) throw new CampaignError('REF_EXISTS', taken.join('\n'));
  const baseline = await requireGreenBase(resources, head, heldOutFolders(frozen), scope);
  if (resources.settings.source.kind === 'plan') await requireSoundFitness(resources, frozen, head, scope);
  await resources.backends.confirm(UNITS, scope);
  resources.effects.announce(gateEvent({ generation: 0 }, 'baseline', baseline));
  return adoptPlan(resources, frozen);
}

/** Stores a plan as the one in force, and shows it. */
export function adoptPlan(resources: Resources, frozen: FrozenPlan): PlanFacts {
  const { meter, effects } = resources;
  const { plan } = frozen;
  const { name, mission, phases } = plan;
  const facts = factsOf(resources, frozen);
  const worstCase = worstCaseOf({ ...plan, limits: meter.limits() }, facts.limits, frozen.base.bytes);
  effects.announce({
    type: 'campaign.planned',
    name,
    mission,
    phases: phases.map(({ id, objective, lineages }) => ({
      id,
      objective,
      lineages: lineages.map((lineage) => lineage.id),
    })),
    commands: commandsOf(plan),
    worstCase: { ...worstCase, calls: Math.min(worstCase.calls, meter.boundCalls(worstCase.calls)) },
  });
  return facts;
}

export function factsOf({ records, settings }: Resources, frozen: FrozenPlan): PlanFacts {
  const { name, phases, limits } = frozen.plan;
  return {
    ref: records.put('plan', frozen),
    name,
    phaseCount: phases.length,
    generations: limits.generations,
    limits: squadLimitsOf(limits, settings.solPassClock),
  };
}

export const commandsOf = ({ setup, gate, finalGate, phases }: Plan): string[] => [
  ...new Set([setup, gate, ...phases.map(({ fitness }) => fitness), finalGate].flatMap((command) => command ?? [])),
];

export async function takenRefsProblems(
  { repository }: Resources,
  name: string | null,
  phases: Phase[],
): Promise<string[]> {
  const tags = [...phases.map(({ id }) => id), ...(name === null ? [] : [name])].map((id) => `refs/tags/${tagOf(id)}`);
  const taken = await repository.takenRefs([...(name === null ? [] : [`refs/heads/${branchOf(name)}`]), ...tags]);
  return taken.map(
    (ref) =>
      `${ref} is taken, and a campaign never moves a ref that it did not make. Use another name or id, or delete that ref.`,
  );
}

/** A model's commands run before the user has seen them only where the sandbox confines them. */
export const mayTryCommands = ({ settings }: Resources): boolean => settings.sandbox || settings.approvesPlans;

async function launchProblems(
  resources: Resources,
  frozen: FrozenPlan,
  head: Head,
  scope: EffectScope,
): Promise<string[]> {
  const { name, phases } = frozen.plan;
  return [
    ...(await takenRefsProblems(resources, name, phases)),
    ...(mayTryCommands(resources) ? await fitnessProblems(resources, frozen, phases, head, scope) : []),
  ];
}

async function freezePlan({ vault, settings }: Resources, plan: Plan, head: Head): Promise<FrozenPlan> {
  const { bytes } = await vault.importCommit(settings.base);
  const holdouts: FrozenPlan['holdouts'] = {};
  for (const { id, holdout } of plan.phases) if (holdout) holdouts[id] = await vault.importHoldout(holdout, head.tree);
  return { plan, holdouts, base: { tree: head.tree, bytes } };
}
