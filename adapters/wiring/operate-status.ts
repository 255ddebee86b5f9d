import type { CampaignExtras, Settings } from '../../actors/campaign/settings.ts';
import { CampaignError } from '../../machines/errors.ts';
import type { CampaignEvent, Timed } from '../../machines/events.ts';
import { overviewOf } from '../../machines/overview/fold.ts';
import type { CampaignOverview } from '../../machines/overview/overview.ts';
import { realPath } from '../disk/real-path.ts';
import { ownerLockPath } from '../store/disk-store.ts';
import { readJournal, skimJournal } from '../store/journal.ts';
import { lockOwner } from '../store/lock.ts';
import { openSnapshotFile } from '../store/snapshot-file.ts';
import { type CampaignLocator, findCampaign } from '../store/state-home.ts';

export interface StoredOverview extends CampaignOverview {
  state: string;
  /** The process that runs the campaign now, if any does. */
  owner: string | null;
  /** The options that a resume remembers, beside the grants and the sandbox. */
  choices: Pick<Settings, 'units' | 'commander' | 'budgets'>;
}

/** Every stored event of a campaign, over all its runs. Safe while it runs. */
export const readEvents = (locator: CampaignLocator = {}): Timed<CampaignEvent>[] => readJournal(findCampaign(locator));

/** Where a live, ended or crashed campaign stands. It changes nothing. */
export function readStatus(locator: CampaignLocator = {}): StoredOverview {
  const state = realPath(findCampaign(locator));
  const { units, commander, budgets } = settingsIn(state);
  // A run that ends between the two reads has stored its ending, so it is not taken for a crash.
  const earlierOwner = lockOwner(ownerLockPath(state));
  const overview = { ...overviewOf(skimJournal(state)), state, choices: { units, commander, budgets } };
  const owner = earlierOwner ?? lockOwner(ownerLockPath(state)) ?? null;
  if (overview.status !== 'running') return { ...overview, owner: null };
  if (owner !== null) return { ...overview, owner };
  const message = 'Its coordinator died. Finished work is kept, and resuming adopts the agents that are still running.';
  return { ...overview, owner, status: 'crashed', message };
}

function settingsIn(state: string): Settings {
  const extras = openSnapshotFile(state).data?.extras as CampaignExtras | undefined;
  if (extras?.kind !== 'campaign')
    throw new CampaignError('BAD_STATE', `${state} holds another kind of run than a coding campaign. Check --state.`);
  return extras.settings;
}
