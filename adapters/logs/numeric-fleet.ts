import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { FLEET_FOLDER } from '../../actors/optimizer/run-folder.ts';
import { DEFAULT_CHOICES } from '../../machines/commander/choices.ts';
import type { CampaignEvent } from '../../machines/commander/events.ts';
import { overviewOf } from '../../machines/overview/fold.ts';
import { type Models, STANDARD_MODELS } from '../../machines/round/roster.ts';
import type { Timed } from '../../machines/time.ts';
import { realPath } from '../disk/real-path.ts';
import { ownerLockPath } from '../store/disk-store.ts';
import { readJournal } from '../store/journal.ts';
import { lockOwner } from '../store/lock.ts';
import { readSavedState } from '../store/snapshot-file.ts';
import type { Watched } from './agent-summary.ts';

/** The fleets of a numeric campaign, if this is its run folder or their folder in it. */
export function numericFleetIn(folder: string): Watched | undefined {
  const given = realPath(folder);
  const run = [given, ...(basename(given) === FLEET_FOLDER ? [dirname(given)] : [])].find((each) =>
    existsSync(join(each, 'campaign.json')),
  );
  const state = run && join(run, FLEET_FOLDER);
  const saved = state && readSavedState(state);
  if (!state || !saved) return undefined;
  const { models = STANDARD_MODELS } = (saved.extras ?? {}) as { models?: Models };
  const journal = readJournal(state) as Timed<CampaignEvent>[];
  const overview = overviewOf(journal);
  const ended = journal.at(-1)?.type === 'campaign.ended' ? overview.status : 'crashed';
  const status = lockOwner(ownerLockPath(state)) ? 'running' : ended;
  return { ...overview, status, state, settings: { models, choices: DEFAULT_CHOICES } };
}
