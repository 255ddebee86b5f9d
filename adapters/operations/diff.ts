import { bestTreeOf, workBeforeRebase } from '../../actors/campaign/best-tree.ts';
import { storedCampaign } from '../../actors/campaign/opening.ts';
import type { SavedState } from '../../actors/ports/store.ts';
import { createEvidence } from '../../actors/records/evidence.ts';
import { createRecords } from '../../actors/records/records.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { openVaultStore } from '../git/private-store.ts';
import { patchBetween } from '../git/tree-diff.ts';
import { createPrograms } from '../processes/programs.ts';
import { readSavedState } from '../store/snapshot-file.ts';
import type { CampaignLocator } from '../store/state-home.ts';
import { readStatus, type StoredOverview } from './status.ts';

export interface CampaignDiff extends Pick<StoredOverview, 'state' | 'status'> {
  /** What `git apply` takes at the top of the checkout. Bytes, since files need not be UTF-8. Empty with no work. */
  patch: Uint8Array;
  /** The commit that it is against. */
  base: string;
  /** Whether all of it is in checkpoints. */
  isCommitted: boolean;
  /** What it has and has not passed. */
  message: string;
}

/** The best work so far of a live, waiting, ended or crashed campaign. It changes nothing. */
export async function readDiff(locator: CampaignLocator = {}): Promise<CampaignDiff> {
  const overview = readStatus(locator);
  const { state, status } = overview;
  const { snapshot, extras } = storedCampaign(readSavedState(state) as SavedState, state);
  const evidence = createEvidence(diskFiles, state);
  const records = createRecords(evidence);
  const best = {
    ...extras.settings,
    planRef: snapshot.context.plan?.ref,
    ...bestTreeOf({ records, evidence }, snapshot, overview),
  };
  const { base, changesOn, planRef, tree, isCommitted, standing } =
    (!best.tree && workBeforeRebase(records, { snapshot, extras })) || best;
  const facts = { state, status, base, isCommitted };
  if (!tree || !planRef) return { ...facts, patch: new Uint8Array(), message: `There is no patch so far (${status}).` };

  const frozen = records.get('plan', planRef);
  const heldOut = Object.values(frozen.holdouts).flatMap(({ path }) => path || []);
  const patch = await patchBetween(openVaultStore(state, createPrograms()), frozen.base.tree, tree, heldOut);
  const against = changesOn ? 'your uncommitted work, as the campaign took it' : `commit ${base.slice(0, 10)}`;
  const heading = `The patch of ${frozen.plan.name} (${status}) is against ${against}.`;
  return { ...facts, patch, message: [heading, ...standing].join('\n') };
}
