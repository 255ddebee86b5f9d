import { statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { upgradedEvents } from '../../actors/migrations/saved-state.ts';
import { sha256, shortHash } from '../../actors/records/hash.ts';
import type { CampaignEvent } from '../../machines/commander/events.ts';
import { CampaignError } from '../../machines/errors.ts';
import { diskFileMarks } from '../disk/disk-file-marks.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { orUndefined } from '../errors/or-undefined.ts';
import { isSameCheckout } from '../git/checkout-marks.ts';
import { findCheckoutRoot } from '../git/checkout-root.ts';
import { readJournal } from './journal.ts';
import { snapshotPath } from './snapshot-file.ts';

/** Names one campaign: by its state folder, by its name in a repository, or as that repository's latest. */
export interface CampaignLocator {
  state?: string;
  name?: string;
  /** Defaults to the working folder. */
  repo?: string;
}

export const stateHome = (): string => envPaths('coding-campaign', { suffix: '' }).log;

/** Where the campaigns of one repository live by default. */
export function campaignsFolder(repo: string): string {
  const root = findCheckoutRoot(repo) ?? repo;
  return join(stateHome(), `${basename(root)}-${shortHash(sha256(root))}`);
}

/** The state folder of an existing campaign. Throws `NO_CAMPAIGN` when there is none. */
export function findCampaign({ state, name, repo = '.' }: CampaignLocator): string {
  const candidates = state === undefined ? campaignsOf(resolve(repo)) : [resolve(state)];
  const found = candidates
    .filter((candidate) => savedAt(candidate) > 0)
    .sort((a, b) => savedAt(b) - savedAt(a))
    .find(
      (candidate) =>
        state !== undefined || name === undefined || basename(candidate) === name || plannedName(candidate) === name,
    );
  if (found) return found;
  const where =
    state === undefined
      ? `${name === undefined ? '' : `named "${name}" `}for ${resolve(repo)}`
      : `in ${resolve(state)}`;
  throw new CampaignError(
    'NO_CAMPAIGN',
    `There is no campaign ${where}. Start one with "campaign run", or name its folder with --state.`,
  );
}

/** With those that began before the checkout was moved, which are kept under its earlier name. */
export function campaignsOf(repo: string): string[] {
  const inside = (folder: string): string[] =>
    (orUndefined(() => diskFiles.list(folder)) ?? []).map((entry) => join(folder, entry));
  const [own, root] = [campaignsFolder(repo), findCheckoutRoot(repo)];
  const others = inside(stateHome()).filter((folder) => folder !== own);
  return [...inside(own), ...(root ? others.flatMap(inside).filter((state) => isSameCheckout(state, root)) : [])];
}

const savedAt = (folder: string): number =>
  (diskFileMarks.isFolder(folder) && statSync(snapshotPath(folder), { throwIfNoEntry: false })?.mtimeMs) || 0;

// A mission's folder is made before its plan has a name.
const plannedName = (folder: string): string | undefined =>
  upgradedEvents<CampaignEvent>(readJournal(folder), folder).find((event) => event.type === 'campaign.planned')?.name;
