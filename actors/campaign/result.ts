import type { SnapshotFrom } from 'xstate';
import { pendingPush, planOf, type Wait } from '../../machines/commander/context.ts';
import type { CampaignEvent, CampaignStatus, MovedBase, NextStep } from '../../machines/commander/events.ts';
import type { commanderMachine } from '../../machines/commander/machine.ts';
import { isUngated, type Plan } from '../../machines/commander/plan.ts';
import type { CampaignError } from '../../machines/errors.ts';
import { overviewOf } from '../../machines/overview/fold.ts';
import { withFindings } from '../../machines/proving/findings.ts';
import type { Spending } from '../../machines/round/spend.ts';
import type { Timed } from '../../machines/time.ts';
import { caveatsOf } from '../commander/caveats.ts';
import { pushCheckpoints } from '../commander/checkpoints.ts';
import { branchOf } from '../commander/plans.ts';
import type { CommanderTools } from '../commander/tools.ts';
import type { Halt } from '../host/host.ts';
import { endedBy } from '../host/run.ts';
import { paragraphs } from '../prompts/markdown.ts';
import { setAsideLines } from './causes.ts';
import { movedBaseOf, movedBaseText } from './moved-base.ts';
import { describeSetback, type SetbackTools } from './setback.ts';

type Commander = SnapshotFrom<typeof commanderMachine>;

export interface CampaignResult {
  status: Exclude<CampaignStatus, 'refused' | 'failed'>;
  /** What happened. Where work fell short: why, the best patch so far and how to go on, with quotes indented by four spaces. */
  message: string;
  /** What to do to go on, unless it is complete. */
  nextStep?: NextStep;
  /** The folder with the campaign's state and evidence. */
  state: string;
  /** The plan in force, once there is one. */
  plan: Plan | null;
  /** The latest checkpoint, once there is one. */
  checkpoint: { branch: string; commit: string } | null;
  /** Tokens by model, and money where the price is known, over all its runs. */
  spend: Spending;
  /** The branch that the campaign started from, if it has moved on without this work. */
  baseMoved?: MovedBase;
}

const HALT_MESSAGES = {
  paused: 'Paused. Every running agent finished, and its work is kept.',
  stopped: 'Stopped. Finished work is kept, and unfinished units will run again.',
  detached: 'Detached. Running agents go on, and will be adopted.',
};

const GIVING_UP =
  'The work that was complete before is safe. Another "campaign revise" or "campaign rebase" starts from that, and gives this one up.';

export const SETBACKS: Wait['status'][] = ['not-achieved', 'paused', 'deferred'];

type Concluding = SetbackTools & { state: string; journal(): Timed<CampaignEvent>[] };

export async function resultOf(tools: Concluding, halt: Halt, { status, context }: Commander): Promise<CampaignResult> {
  const { state, records, settings } = tools;
  const frozen = context.plan && records.get('plan', context.plan.ref);
  const plan = frozen?.plan ?? null;
  const { commit } = context.head;
  const checkpoint =
    plan && commit !== settings.base ? { branch: settings.branch ?? branchOf(plan.name), commit } : null;
  const facts = { state, plan, checkpoint, spend: overviewOf(tools.journal()).spend };
  const withSetAside = (text: string): string =>
    paragraphs(
      text,
      setAsideLines(tools, withFindings(context.dismissed ?? [], context.barrier.work.findings)).join('\n'),
    );
  if (halt !== 'settled') return { ...facts, status: halt, message: HALT_MESSAGES[halt], nextStep: 'resume' };
  if (status !== 'done' && context.wait) {
    const { wait } = context;
    // A damaged record or a full disk must not hide how the campaign ended.
    const message = SETBACKS.includes(wait.status)
      ? await describeSetback(tools, context, wait).catch(() => wait.message)
      : wait.message;
    const mayGiveUp = context.isSequel && SETBACKS.includes(wait.status);
    return { ...facts, ...endingOf(wait), message: withSetAside(paragraphs(message, mayGiveUp && GIVING_UP)) };
  }
  const caveats = frozen && caveatsOf(tools.evidence, frozen, context.head);
  const proof = `${plan && isUngated(plan) ? 'its own tests pass' : 'the full gate is green'} there.${caveats ? ` ${caveats}` : ''}`;
  const message = `Complete. The branch ${checkpoint?.branch ?? settings.branch} is at ${commit}, and ${proof}`;
  return { ...facts, status: 'complete', message: withSetAside(message) };
}

/** The grant may come after the campaign was complete. A second push changes nothing. */
export async function pushLate(
  tools: Concluding & Pick<CommanderTools, 'repository' | 'announce'>,
  commander: Commander,
  signal: AbortSignal,
): Promise<CampaignResult> {
  const result = await resultOf(tools, 'settled', commander);
  try {
    const input = { planRef: planOf(commander.context).ref, grants: tools.settings.choices.allow };
    const { pending } = await pushCheckpoints(tools, input, { signal });
    return {
      ...result,
      ...(pending === null ? { message: `${result.message} It is pushed.` } : endingOf(pendingPush(pending))),
    };
  } catch (error) {
    if (!signal.aborted) throw error;
    return resultOf(tools, signal.reason, commander);
  }
}

/** Any ending tells of a base branch that has moved. A repository that cannot be read must not hide the ending. */
export async function withMovedBase(
  { repository, settings }: Pick<CommanderTools, 'repository' | 'settings'>,
  result: CampaignResult,
): Promise<CampaignResult> {
  const head = result.checkpoint?.commit ?? settings.base;
  const baseMoved = await movedBaseOf(repository, settings, head).catch(() => undefined);
  if (!baseMoved) return result;
  return {
    ...result,
    baseMoved,
    message: paragraphs(result.message, movedBaseText(baseMoved, result.status === 'complete')),
  };
}

const endingOf = ({ status, message, nextStep }: Wait) => ({ status, message, nextStep });

export function campaignEndedBy(error: CampaignError): ReturnType<typeof endedBy> & { nextStep?: NextStep } {
  if (error.isRefusal) return endedBy(error);
  return { ...endedBy(error), nextStep: error.code === 'BACKEND_FAILED' ? 'mend-backend' : 'resume' };
}
