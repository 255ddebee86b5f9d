import { type Directions, openDirections } from '../../actors/steering/directions.ts';
import { addDismissal, addNote } from '../../actors/steering/requests.ts';
import { CampaignError } from '../../machines/errors.ts';
import { isWithin } from '../../machines/paths.ts';
import { STATE_FOLDER } from '../../machines/state-folder.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { orUndefined } from '../errors/or-undefined.ts';
import { postCommand } from '../store/inbox.ts';
import type { CampaignLocator } from '../store/state-home.ts';
import { readStatus, type StoredOverview } from './status.ts';

export interface DismissOptions extends CampaignLocator {
  /** Why it is no defect. Reports show it, and later reviewers are told. */
  reason?: string;
}

/** Adds guidance to every round and decision that has not started. Resolves once it is on disk, running or not. */
export const noteCampaign = async (text: string, locator: CampaignLocator = {}): Promise<StoredOverview> =>
  steer(locator, (directions, campaign) => addNote(directions, campaign, text, Date.now()));

/** Rebuts a finding in the user's name, by its id or the start of it. Resolves once that is on disk, running or not. */
export const dismissFinding = async (
  finding: string,
  { reason, ...locator }: DismissOptions = {},
): Promise<StoredOverview> =>
  steer(locator, (directions, campaign) => addDismissal(directions, campaign, { finding, reason }, Date.now()));

function steer(
  locator: CampaignLocator,
  add: (directions: Directions, campaign: StoredOverview) => void,
): StoredOverview {
  const before = readStatus(locator);
  const { state } = before;
  refuseAgents(state);
  add(openDirections(diskFiles, state), before);
  const after = readStatus({ state });
  // This only spares a wait: a coordinator looks for itself as it starts, and before every prompt.
  if (after.status === 'running') orUndefined(() => postCommand(state, { type: 'steer' }));
  return after;
}

/** The sandbox hides the state folder. Without it, this stops an agent that simply tries the command. */
function refuseAgents(state: string): void {
  const workspaces = `${state}/${STATE_FOLDER.workspaces.name}`;
  if ([process.cwd(), process.env.CAMPAIGN_CANDIDATE_PATH ?? ''].some((path) => isWithin(path, workspaces)))
    throw new CampaignError(
      'BAD_INPUT',
      "Only the user can steer a campaign, and this comes from an agent's workspace. Run it in your own checkout.",
    );
}
