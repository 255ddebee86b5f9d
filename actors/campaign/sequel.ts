import type { CommanderContext, Head, Sequel } from '../../machines/commander/context.ts';
import type { CampaignEvent } from '../../machines/commander/events.ts';
import { CampaignError } from '../../machines/errors.ts';
import { overviewOf } from '../../machines/overview/fold.ts';
import type { Timed } from '../../machines/time.ts';
import { adoptPlan, branchOf } from '../commander/plans.ts';
import type { CommanderTools } from '../commander/tools.ts';
import type { FrozenPlan } from '../records/records.ts';
import type { Finished, SequelRequest } from '../records/sequels.ts';
import type { CampaignExtras } from '../records/settings.ts';
import type { StoredCampaign } from './opening.ts';
import { type CampaignResult, SETBACKS } from './result.ts';

/** The least that a sequel adds to a total of calls that the user has not set. */
const LEAST_ROOM = 100;

export interface SequelTools extends Pick<CommanderTools, 'records' | 'evidence' | 'repository'> {
  vault: Pick<CommanderTools['vault'], 'importCommit' | 'merge'>;
  /** Changed in place, and stored only with the sequel's first snapshot. */
  extras: CampaignExtras;
  journal: Timed<CampaignEvent>[];
}

/** A revision or a rebase that has been checked, and has not begun. */
export interface PlannedSequel extends Pick<Sequel, 'replay'> {
  frozen: FrozenPlan;
  head: Head;
  phaseIndex: number;
  notes: string[];
  /** The calls to leave room for. */
  room: number;
  /** The checkpoints that stay. */
  checkpoints: Finished['checkpoints'];
  givesUp?: true;
}

/** What a sequel starts from. One that fell short gives way to it, and any other only at the user's word. */
export function finishedOf(
  { records, extras, journal }: SequelTools,
  { status, value, context }: StoredCampaign['snapshot'],
  request: SequelRequest,
): Finished {
  const { plan, head, dismissed, proven } = context;
  const { base, changesOn, baseId, branch } = extras.settings;
  const { checkpoints } = overviewOf(journal);
  if (plan && isCommitted({ status, value, context }))
    return { base, changesOn, baseId, branch, planRef: plan.ref, head, dismissed, proven, checkpoints };
  const last = lastSequel(extras, context);
  if (!last) throw unfinished('This campaign', request);
  if (request.giveUp || hasFallenShort({ value, context })) return records.get('finished', last.fromRef);
  const instead = ' To drop it for this one, add --give-up.';
  throw unfinished(`This campaign's last ${last.request.kind}`, request, instead);
}

/** The revision or rebase that this commander runs, or has run. */
export const lastSequel = ({ sequel }: CampaignExtras, { isSequel }: CommanderContext): CampaignExtras['sequel'] =>
  isSequel && sequel;

/** A plan or a mission would take up the campaign as it was before, and knows nothing of the steps that are left. */
export function refuseSourceInSequel({ extras, snapshot }: StoredCampaign): void {
  const last = snapshot.status === 'done' ? undefined : lastSequel(extras, snapshot.context);
  if (!last) return;
  throw new CampaignError(
    'DIFFERENT_PLAN',
    `This campaign is in the middle of a ${last.request.kind}. "campaign resume" goes on with it.`,
  );
}

export const unfinished = (what: string, { kind }: SequelRequest, instead = ''): CampaignError =>
  new CampaignError(
    'BAD_INPUT',
    `${what} is not finished, and a ${kind} starts from finished work. "campaign resume" goes on with it.${instead}`,
  );

type Standing = Pick<StoredCampaign['snapshot'], 'status' | 'value' | 'context'>;

/** Every checkpoint is made, though a push may be left. */
export const isCommitted = ({ status, value, context }: Standing): boolean =>
  status === 'done' || (value === 'waiting' && context.wait?.resumeAt === 'pushing');

export const hasFallenShort = ({ value, context }: Omit<Standing, 'status'>): boolean =>
  value === 'waiting' && SETBACKS.some((status) => status === context.wait?.status);

/** Nothing of it is stored, so `resume` would not go on with it. */
export const stoppedEarly = ({ nextStep: _, ...result }: CampaignResult, { kind }: SequelRequest): CampaignResult => ({
  ...result,
  message: `The ${kind} was stopped before it began, and the campaign is as it was. The same command starts it again.`,
});

/** Announces a sequel, and gives what its commander starts with. */
export function beginSequel(
  tools: Parameters<typeof adoptPlan>[0],
  extras: CampaignExtras,
  { frozen, head, phaseIndex, replay, room, checkpoints, notes, givesUp }: PlannedSequel,
): Sequel {
  const { request, fromRef } = extras.sequel as NonNullable<CampaignExtras['sequel']>;
  const { dismissed, proven } = tools.records.get('finished', fromRef);
  extras.defaultCalls = Math.max(extras.defaultCalls ?? 0, extras.spend.calls + Math.max(room, LEAST_ROOM));
  const branch = tools.settings.branch ?? branchOf(frozen.plan.name);
  const phase = frozen.plan.phases[phaseIndex]?.id;
  tools.announce({ type: 'campaign.continued', by: request.kind, phase, givesUp, branch, checkpoints });
  for (const message of notes) tools.announce({ type: 'campaign.noted', message });
  return { plan: adoptPlan(tools, frozen), head, phaseIndex, dismissed, proven, replay };
}
