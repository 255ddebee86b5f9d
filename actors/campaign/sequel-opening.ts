import { missionSchema } from '../../machines/commander/plan.ts';
import { CampaignError } from '../../machines/errors.ts';
import { revisionsOf } from '../../machines/overview/revisions.ts';
import type { SequelRequest } from '../records/sequels.ts';
import type { StoredCampaign } from './opening.ts';
import { planRebase, targetOf } from './rebase.ts';
import { planRevision } from './revision.ts';
import {
  finishedOf,
  hasFallenShort,
  isCommitted,
  lastSequel,
  type PlannedSequel,
  type SequelTools,
  unfinished,
} from './sequel.ts';

/** With neither, the stored campaign goes on as it is. */
export interface OpenedSequel {
  planned?: PlannedSequel;
  /** Why there is nothing to do. */
  remark?: string;
}

/** Checks a revision or a rebase. The request that is already under way is only resumed. */
export async function openSequel(
  tools: SequelTools,
  snapshot: StoredCampaign['snapshot'] | undefined,
  { giveUp, ...given }: SequelRequest,
): Promise<OpenedSequel> {
  const request = checked(given);
  if (!snapshot) throw unfinished('This campaign', request);
  const { records, repository, extras } = tools;
  const { settings } = extras;
  const last = lastSequel(extras, snapshot.context)?.request;
  const isRepeated = JSON.stringify(last) === JSON.stringify(request);
  const isDone = snapshot.status === 'done';
  if (request.kind === 'revision' && isDone && revisionsOf(tools.journal).at(-1) === request.text)
    return { remark: 'That revision has been made already. To ask for more, word it differently.' };
  if (request.kind === 'revision' && isRepeated) return {};
  if (request.kind === 'rebase' && last?.kind === 'rebase' && !isDone) {
    // A branch that moves on in the meantime must not cost the work that is paid for.
    if (isRepeated && !hasFallenShort(snapshot)) return {};
    if ((await targetOf(repository, settings, request.onto)).commit === settings.base) return {};
  }
  const finished = finishedOf(tools, snapshot, { ...request, giveUp });
  const planned =
    request.kind === 'revision'
      ? await planRevision(tools, finished, request.text)
      : await planRebase(tools, finished, request.onto, snapshot);
  if (typeof planned === 'string') return { remark: planned };
  extras.sequel = { request, fromRef: records.put('finished', finished) };
  return { planned: isCommitted(snapshot) ? planned : { ...planned, givesUp: true } };
}

function checked(request: SequelRequest): SequelRequest {
  if (request.kind === 'rebase') return request;
  const { data, error } = missionSchema.shape.mission.safeParse(request.text ?? '');
  if (data !== undefined) return { kind: 'revision', text: data.replaceAll('\r\n', '\n') };
  throw new CampaignError(
    'BAD_INPUT',
    `The text of a revision ${error?.issues[0]?.message}. Say what to change, as in: campaign revise "Keep the old API"`,
  );
}
