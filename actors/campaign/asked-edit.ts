import { nanoid } from 'nanoid';
import { defaultCallsOf } from '../../machines/commander/budget.ts';
import type { Plan } from '../../machines/commander/plan.ts';
import { changesBetween, editedPlan } from '../../machines/commander/plan-edit.ts';
import { planDefaults } from '../../machines/commander/plan-identity.ts';
import type { Records } from '../records/records.ts';
import type { CampaignExtras, Settings } from '../records/settings.ts';
import { checkpointUnderWay } from './left-phase.ts';
import { type Launch, projectOf, type StoredCampaign } from './opening.ts';

export interface Edit {
  plan: Plan;
  changes: string[];
  /** The campaign's extras, should the edit be taken. */
  extras: CampaignExtras;
}

/** What this call changes in the plan of a campaign that has begun, if anything. It runs nothing. */
export function editOf(launch: Launch, { extras, snapshot }: StoredCampaign, records: Records): Edit | undefined {
  const { source } = launch;
  const { context } = snapshot;
  if (!source || !context.plan || extras.spend.calls === 0) return undefined;
  const { settings } = extras;
  const last = records.get('draft', settings.edition?.planRef ?? context.planRef ?? '');
  const { plan: inForce } = records.get('plan', context.plan.ref);
  const asked = 'plan' in source ? source.plan : withOptions(last, source.project);
  // A campaign that has begun at the top of the checkout goes on from anywhere in it.
  const given = settings.project.folder ? asked : { ...asked, folder: undefined };
  const committed = context.phaseIndex + Number(checkpointUnderWay(snapshot)?.place.phase !== undefined);
  const defaults = settings.edition?.planDefaults ?? settings.planDefaults;
  const merged = editedPlan({ last, inForce, committed, defaults }, given);
  if (changesBetween(inForce, merged).length === 0) return undefined;
  // The parts of a split that waits for approval have commands which the user has not accepted.
  const isAccepted = (id: string, index: number): boolean =>
    !context.needsApproval || index < committed || given.phases.some((phase) => phase.id === id);
  const plan = { ...merged, phases: merged.phases.filter(({ id }, index) => isAccepted(id, index)) };
  const defaultCalls = Math.max(extras.defaultCalls ?? 0, defaultCallsOf(plan));
  const edited = {
    ...extras,
    defaultCalls,
    settings: withPlan(settings, launch, inForce, plan, records.put('draft', given)),
  };
  return { plan, changes: changesBetween(inForce, merged), extras: edited };
}

/** A mission's options set these keys, and no others. */
const withOptions = (plan: Plan, { folder, gate, finalGate, setup, include }: Settings['project']): Plan => ({
  ...plan,
  ...{ folder, gate, finalGate, setup, include },
});

function withPlan(settings: Settings, launch: Launch, before: Plan, plan: Plan, planRef: string): Settings {
  const id = nanoid(10);
  const copied = ({ include = [], phases }: Plan): string =>
    JSON.stringify([include, phases.flatMap(({ holdout }) => holdout ?? [])]);
  const origin = copied(before) === copied(plan) ? settings.edition?.origin : id;
  // A total that the plan now sets replaces one that an earlier call's option set.
  const budgets = Object.entries(settings.choices.budgets).filter(([name]) => {
    const key = name as keyof Settings['choices']['budgets'];
    return launch.choices.budgets[key] !== undefined || before.limits[key] === plan.limits[key];
  });
  return {
    ...settings,
    project: projectOf({ plan }),
    edition: { id, planRef, planDefaults: planDefaults(), origin },
    hidden: [...new Set([...settings.hidden, ...launch.hidden])],
    choices: { ...settings.choices, budgets: Object.fromEntries(budgets) },
  };
}
