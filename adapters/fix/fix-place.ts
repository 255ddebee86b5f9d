import { join } from 'node:path';
import { storedCampaign } from '../../actors/campaign/opening.ts';
import { blocksEveryName, firstFreeName } from '../../actors/commander/free-refs.ts';
import { branchRef } from '../../actors/commander/plans.ts';
import type { RepositoryFacts } from '../../actors/ports/repository.ts';
import { createEvidence } from '../../actors/records/evidence.ts';
import { createRecords } from '../../actors/records/records.ts';
import type { Plan } from '../../machines/commander/plan.ts';
import { CampaignError } from '../../machines/errors.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { realPath } from '../disk/real-path.ts';
import { orUndefined } from '../errors/or-undefined.ts';
import { createRepository } from '../git/user-repository.ts';
import { isClaimed } from '../operations/ref-claims.ts';
import { readStatus } from '../operations/status.ts';
import { readSavedState, snapshotPath } from '../store/snapshot-file.ts';
import { campaignsFolder, campaignsOf } from '../store/state-home.ts';

export interface FixRequest {
  command: string;
  folder: string;
  withChanges: boolean;
  /** The name that it takes if that is free. */
  wanted: string;
  /** Whether the user gave that name. */
  isNamed: boolean;
  state?: string;
}

export interface FixPlace {
  name: string;
  state: string;
  /** The plan of the fix that goes on there. */
  earlier?: Plan;
}

/** The unfinished fix that this request goes on with, or else a name that is free. */
export async function placeFix(request: FixRequest, facts: RepositoryFacts): Promise<FixPlace> {
  const { wanted } = request;
  const given = request.state === undefined ? undefined : realPath(request.state);
  for (const state of given ? [given] : campaignsOf(facts.root)) {
    const held = orUndefined(() => heldIn(state));
    if (!held?.hasBegun) continue;
    const { plan, isComplete, head, withChanges } = held;
    const isSame = plan && isSameFix(request, plan) && withChanges === request.withChanges;
    if (isSame && (given || (!isComplete && head === facts.head))) return { name: plan.name, state, earlier: plan };
    if (given)
      throw new CampaignError(
        'DIFFERENT_PLAN',
        `${state} holds another campaign than this fix. Go on with it ("campaign resume"), or give --state another folder.`,
      );
  }
  const stateFor = (name: string): string => given ?? realPath(join(campaignsFolder(facts.root), name));
  const name = await firstFreeName(wanted, async (name) => {
    const [ref, state] = [branchRef(name), stateFor(name)];
    const [obstacle] = await createRepository({ folder: facts.root, state }).obstaclesTo([ref]);
    // No name gets past a branch `campaign`, and the start says so.
    if (obstacle) return blocksEveryName(obstacle);
    const isOccupied = !given && diskFiles.size(snapshotPath(state)) !== undefined && !givesWay(state);
    return !isOccupied && !isClaimed(ref, state, facts);
  });
  return { name, state: stateFor(name) };
}

function isSameFix({ command, folder, wanted, isNamed }: FixRequest, plan: Plan): boolean {
  const hasName = !isNamed || plan.name === wanted || plan.name.replace(/-\d+$/, '') === wanted;
  return hasName && plan.phases[0]?.fitness === command && (plan.folder ?? '') === folder;
}

const givesWay = (state: string): boolean => orUndefined(() => heldIn(state))?.hasBegun === false;

function heldIn(state: string) {
  const saved = readSavedState(state);
  if (!saved) return undefined;
  const { settings, spend } = storedCampaign(saved, state).extras;
  const { status } = readStatus({ state });
  const records = createRecords(createEvidence(diskFiles, state));
  return {
    plan: settings.isFix ? records.get('draft', settings.source.ref) : undefined,
    hasBegun: spend.calls > 0 || status === 'running',
    isComplete: status === 'complete',
    head: settings.changesOn ?? settings.base,
    withChanges: settings.choices.withChanges === true,
  };
}
