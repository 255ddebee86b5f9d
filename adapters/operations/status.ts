import { join } from 'node:path';
import { storedCampaign } from '../../actors/campaign/opening.ts';
import { upgradedEvents } from '../../actors/migrations/saved-state.ts';
import type { SavedState } from '../../actors/ports/store.ts';
import { readFrontiers } from '../../actors/succession/frontier-files.ts';
import type { Choices } from '../../machines/commander/choices.ts';
import type { CampaignEvent } from '../../machines/commander/events.ts';
import { overviewOf } from '../../machines/overview/fold.ts';
import type { CampaignOverview } from '../../machines/overview/overview.ts';
import { STATE_FOLDER } from '../../machines/state-folder.ts';
import type { Frontier } from '../../machines/succession/frontier.ts';
import type { Timed } from '../../machines/time.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { realPath } from '../disk/real-path.ts';
import { ownerLockPath } from '../store/disk-store.ts';
import { readJournal, skimJournal } from '../store/journal.ts';
import { lockOwner } from '../store/lock.ts';
import { readSavedState } from '../store/snapshot-file.ts';
import { type CampaignLocator, findCampaign } from '../store/state-home.ts';

export interface StoredOverview extends CampaignOverview {
  state: string;
  /** The process that runs the campaign now, if any does. */
  owner: string | null;
  /** The options that a resume remembers, beside the grants and the sandbox. */
  choices: Pick<Choices, 'units' | 'commander' | 'budgets' | 'withChanges'>;
}

/** Every stored event of a campaign, over all its runs. Safe while it runs. */
export const readEvents = (locator: CampaignLocator = {}): Timed<CampaignEvent>[] => {
  const state = findCampaign(locator);
  return upgradedEvents(readJournal(state), state);
};

/** Where a live, ended or crashed campaign stands. It changes nothing. */
export function readStatus(locator: CampaignLocator = {}): StoredOverview {
  const state = realPath(findCampaign(locator));
  const { units, commander, budgets, withChanges } = storedCampaign(readSavedState(state) as SavedState, state).extras
    .settings.choices;
  // A run that ends between the two reads has stored its ending, so it is not taken for a crash.
  const earlierOwner = lockOwner(ownerLockPath(state));
  const overview = {
    ...overviewOf(upgradedEvents(skimJournal(state), state)),
    state,
    choices: { units, commander, budgets, withChanges },
  };
  const owner = earlierOwner ?? lockOwner(ownerLockPath(state)) ?? null;
  if (overview.status !== 'running') return { ...overview, owner: null };
  if (owner !== null) return { ...overview, owner };
  const message = 'Its coordinator died. Finished work is kept, and resuming adopts the agents that are still running.';
  return { ...overview, owner, status: 'crashed', message, nextStep: 'resume' };
}

/** The frontier of each arm that has had a run graded. Safe while the campaign runs. */
export const readCampaignFrontiers = (locator: CampaignLocator = {}): Frontier[] =>
  readFrontiers(diskFiles, join(findCampaign(locator), STATE_FOLDER.arms.name));
