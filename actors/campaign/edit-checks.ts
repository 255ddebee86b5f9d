import type { Head } from '../../machines/commander/context.ts';
import type { Plan } from '../../machines/commander/plan.ts';
import { CampaignError } from '../../machines/errors.ts';
import { isGreen } from '../../machines/round/ranking.ts';
import { flakinessWarnings, lastOutput, sandboxWarnings } from '../commander/baselines.ts';
import { baseOf, runnerAt } from '../commander/head-runs.ts';
import { withHeldSuite } from '../commander/held-suite.ts';
import {
  requireSoundFinalGate,
  requireSoundFitness,
  requireSoundPaths,
  requireSoundSuite,
} from '../commander/phase-problems.ts';
import { freezePlan } from '../commander/planning.ts';
import { rehearseSetup } from '../commander/sandbox-proofs.ts';
import { surveyOf } from '../commander/surveying.ts';
import type { CommanderTools } from '../commander/tools.ts';
import type { EffectScope } from '../host/effects.ts';
import { fitnessCheck, heldOutFolders } from '../proving/checks.ts';
import type { FrozenPlan } from '../records/records.ts';
import { type GatingTools, gateHead } from './unstored-checks.ts';

export type CheckingTools = GatingTools & Pick<CommanderTools, 'withholdsCredentials'>;

interface Edit {
  plan: Plan;
  inForce: FrozenPlan;
  head: Head;
  committed: number;
}

/** Refuses an edited plan for all that would refuse a fresh one, with the latest checkpoint in place of the base. */
export async function checkEdit(
  tools: CheckingTools,
  { plan, inForce, head, committed }: Edit,
  scope: EffectScope,
): Promise<{ frozen: FrozenPlan; warnings: string[] }> {
  const base = baseOf(tools.settings, inForce.base.tree);
  const [done, open] = [plan.phases.slice(0, committed), plan.phases.slice(committed)];
  const rest = await freezePlan(tools.vault, { ...plan, phases: open }, base);
  const held = Object.entries(inForce.holdouts).filter(([id]) => done.some((phase) => phase.id === id));
  const frozen = {
    ...inForce,
    plan: { ...rest.plan, phases: [...done, ...rest.plan.phases] },
    holdouts: { ...Object.fromEntries(held), ...rest.holdouts },
  };
  const ahead = { ...frozen, plan: rest.plan };
  const without = heldOutFolders(frozen);
  const atBase = runnerAt(tools, base, without, scope);
  const survey = await surveyOf(tools, ahead, head.tree);
  await requireSoundPaths(survey);
  const place = committed > 0 ? `The base of the phases to come is the latest checkpoint, ${head.commit}.\n` : '';
  const { atHead, warnings: ofGate } = await gateHead(tools, frozen, head, scope, (refusal) => place + refusal);
  for (const phase of done) {
    const { run } = await atHead.sample(fitnessCheck(frozen, phase));
    if (isGreen(run)) continue;
    throw new CampaignError(
      'RED_BASELINE',
      `With this plan, the fitness of the committed phase "${phase.id}" is red at the latest checkpoint: ${phase.fitness}\n${run.reason}\n` +
        `${phase.holdout ? '' : `${lastOutput(run)}\n`}Mend "setup", "include", "sandbox" or "fitnessTimeout", whichever you changed.`,
    );
  }
  if (tools.withholdsCredentials) await rehearseSetup(tools, base, without, scope);
  // Earlier phases may have turned a fitness green, which is no fault of the plan.
  const whole = await surveyOf(tools, frozen, base.tree);
  const orAsFresh = (check: () => Promise<void>) => (error: unknown) => check().catch(() => Promise.reject(error));
  await requireSoundFinalGate(atHead, survey).catch(orAsFresh(() => requireSoundFinalGate(atBase, whole)));
  await requireSoundFitness(atHead, survey, ahead).catch(orAsFresh(() => requireSoundFitness(atBase, whole, frozen)));
  const suite = await withHeldSuite(tools, frozen, scope);
  if (plan.suite !== inForce.plan.suite) await requireSoundSuite(whole, suite.idleRun);
  const warnings = [
    ...suite.notes,
    ...ofGate,
    ...(await flakinessWarnings(atHead, ahead, tools.outcomes)),
    ...(tools.settings.choices.sandbox ? await sandboxWarnings(atHead, ahead) : []),
  ];
  return { frozen: suite.frozen, warnings };
}
