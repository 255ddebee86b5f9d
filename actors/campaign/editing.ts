import { type Carried, type CommanderContext, planOf } from '../../machines/commander/context.ts';
import type { CampaignEvent } from '../../machines/commander/events.ts';
import type { Plan } from '../../machines/commander/plan.ts';
import { afterCheckpoint } from '../../machines/commander/transitions.ts';
import { CampaignError } from '../../machines/errors.ts';
import { STATE_FOLDER } from '../../machines/state-folder.ts';
import { createCheckpoint } from '../commander/checkpoints.ts';
import { baseOf } from '../commander/head-runs.ts';
import type { Meter } from '../commander/meter.ts';
import { adoptPlan } from '../commander/plans.ts';
import type { CommanderTools } from '../commander/tools.ts';
import type { EffectScope } from '../host/effects.ts';
import type { Preparation } from '../host/run.ts';
import type { Vault } from '../ports/vault.ts';
import type { Worker } from '../ports/worker.ts';
import { createChecker } from '../proving/checker.ts';
import { withPatches } from '../records/evidence.ts';
import type { FrozenPlan } from '../records/records.ts';
import type { CampaignExtras, Settings } from '../records/settings.ts';
import { editOf } from './asked-edit.ts';
import { type CheckingTools, checkEdit } from './edit-checks.ts';
import { checkpointUnderWay, leftPhaseOf } from './left-phase.ts';
import type { Launch, StoredCampaign } from './opening.ts';
import { checkUnstored } from './unstored-checks.ts';

type OpenedTools = Pick<CommanderTools, 'repository' | 'outcomes'> & { worker: Worker; vault: Vault };

interface EditingTools
  extends Pick<Preparation<CampaignEvent>, 'effects' | 'signal' | 'tell'>,
    Pick<CommanderTools, 'records' | 'evidence'> {
  openTools(settings: Settings): Promise<OpenedTools>;
}

export interface TakenEdit {
  extras: CampaignExtras;
  tools: OpenedTools;
  /** Tells of the edit, and gives what a new commander starts from. */
  adopt(meter: Meter): Carried;
}

/**
 * Checks the edit that this call makes, if it makes one. It is then stored with one save: the new settings, and a commander
 * that starts from what is carried over. Until that save, neither a refusal nor a kill changes the stored campaign.
 */
export async function takeEdit(
  { records, evidence, effects, signal, tell, openTools }: EditingTools,
  launch: Launch,
  stored: StoredCampaign,
): Promise<TakenEdit | undefined> {
  const edit = editOf(launch, stored, records);
  if (!edit) return undefined;
  const { extras, plan, changes } = edit;
  const { settings } = extras;
  const tools = await openTools(settings);
  const { worker } = tools;
  tell({ type: 'campaign.noted', message: 'Checking the edited plan.' });
  const events: CampaignEvent[] = [];
  const checking = {
    ...tools,
    records,
    evidence,
    settings,
    vault: withPatches(tools.vault, evidence),
    checker: createChecker(worker, evidence),
    withholdsCredentials: worker.withholdsCredentials?.() ?? false,
    announce: (event: CampaignEvent) => void events.push(event),
  };
  const taken = await checkUnstored(
    () => worker.endAll(STATE_FOLDER.baseline.name),
    signal,
    () => carryOver(checking, plan, stored.snapshot, effects.scopeOf(signal)),
  ).catch(refuse);
  if (!taken) return undefined;
  const { announce } = effects;
  return {
    extras,
    tools,
    adopt(meter) {
      events.forEach(announce);
      announce({ type: 'campaign.noted', message: `The plan was edited: ${changes.join('; ')}.`, edit: changes });
      for (const message of taken.warnings) announce({ type: 'campaign.noted', message });
      return {
        ...taken.carried,
        plan: adoptPlan({ records, settings, meter, announce, diskUse: worker.diskUse }, taken.frozen),
      };
    },
  };
}

async function carryOver(
  tools: CheckingTools & Pick<CommanderTools, 'records' | 'announce'>,
  plan: Plan,
  snapshot: StoredCampaign['snapshot'],
  scope: EffectScope,
): Promise<{ frozen: FrozenPlan; warnings: string[]; carried: Omit<Carried, 'plan'> }> {
  const { records, settings } = tools;
  const context = await pastCheckpoint(tools, snapshot, scope);
  const { phaseIndex, dismissed, proven, barrier, kept } = context;
  const inForce = records.get('plan', planOf(context).ref);
  const base = baseOf(settings, inForce.base.tree);
  // Runs are remembered by their folder, and none from before the edit may answer for one after it.
  const head = { ...context.head, gateKey: context.head.tree === base.tree ? base.gateKey : `${base.gateKey}/head` };
  const { frozen, warnings } = await checkEdit(tools, { plan, inForce, head, committed: phaseIndex }, scope);

  const idsOf = (count: number): string[] => inForce.plan.phases.slice(0, count).map(({ id }) => id);
  const isOpen = barrier.phase.contractRef !== '' && !idsOf(phaseIndex).includes(barrier.phase.id ?? '');
  const offered = context.needsApproval ? [] : idsOf(context.splitThrough);
  const splitThrough = plan.phases.findLastIndex(({ id }) => offered.includes(id)) + 1;
  const leftRef = isOpen ? records.put('left', leftPhaseOf(snapshot)) : context.leftRef;
  const carried = { planRef: context.planRef, head, phaseIndex, splitThrough, dismissed, proven, kept, leftRef };
  return { frozen, warnings, carried };
}

/** A commit that a crash interrupted may be in the repository already, so it is finished first. */
async function pastCheckpoint(
  tools: CheckingTools & Pick<CommanderTools, 'records' | 'announce'>,
  snapshot: StoredCampaign['snapshot'],
  scope: EffectScope,
): Promise<CommanderContext> {
  const { context } = snapshot;
  const input = checkpointUnderWay(snapshot);
  const made = input && (await createCheckpoint(tools, input, scope));
  if (!made || made.pending !== null) return context;
  const phaseIndex = context.phaseIndex + Number(input.place.phase !== undefined);
  return { ...context, ...afterCheckpoint(context, made.head), phaseIndex };
}

function refuse(error: unknown): never {
  if (!(error instanceof CampaignError) || !error.isRefusal) throw error;
  const kept = 'The edit was not taken. Mend it and run this again, or go on without it ("campaign resume").';
  throw new CampaignError(error.code, `${error.message}\n${kept}`);
}
