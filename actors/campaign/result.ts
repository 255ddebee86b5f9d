import type { SnapshotFrom } from 'xstate';
import { planOf } from '../../machines/commander/context.ts';
import type { commanderMachine } from '../../machines/commander/machine.ts';
import type { Plan } from '../../machines/commander/plan.ts';
import type { CampaignStatus } from '../../machines/events.ts';
import type { Halt } from '../host/host.ts';
import { pushCheckpoints } from './checkpoints.ts';
import { branchOf } from './planning.ts';
import type { Resources } from './resources.ts';

type Commander = SnapshotFrom<typeof commanderMachine>;

export interface CampaignResult {
  status: Exclude<CampaignStatus, 'refused' | 'failed'>;
  /** What happened, in a sentence or two. */
  message: string;
  /** The folder with the campaign's state and evidence. */
  state: string;
  /** The plan in force, once there is one. */
  plan: Plan | null;
  /** The latest checkpoint, once there is one. */
  checkpoint: { branch: string; commit: string } | null;
}

const HALT_MESSAGES = {
  paused: 'Paused. Every running agent finished, and its work is kept.',
  stopped: 'Stopped. Finished work is kept, and unfinished units will run again.',
  detached: 'Detached. Running agents go on, and will be adopted.',
};

export function resultOf(
  { state, records, settings }: Resources,
  halt: Halt,
  { status, context }: Commander,
): CampaignResult {
  const plan = context.plan && records.get('plan', context.plan.ref).plan;
  const { commit } = context.head;
  const checkpoint = plan && commit !== settings.base ? { branch: branchOf(plan.name), commit } : null;
  const facts = { state, plan, checkpoint };
  if (halt !== 'settled') return { ...facts, status: halt, message: HALT_MESSAGES[halt] };
  if (status === 'done' || !context.wait)
    return {
      ...facts,
      status: 'complete',
      message: `Complete. The branch ${checkpoint?.branch} is at ${commit}, and the full gate is green there.`,
    };
  return { ...facts, status: context.wait.status, message: context.wait.message };
}

export async function pushLate(resources: Resources, commander: Commander): Promise<CampaignResult> {
  const result = resultOf(resources, 'settled', commander);
  const { pending } = await pushCheckpoints(
    resources,
    {
      planRef: planOf(commander.context).ref,
      grants: resources.settings.grants,
    },
    new AbortController(),
  );
  if (pending === null) return { ...result, message: `${result.message} It is pushed.` };
  return { ...result, status: 'pending-checkpoint', message: `Every checkpoint is made, but not pushed. ${pending}` };
}
