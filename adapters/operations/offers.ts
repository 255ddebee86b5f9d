import { existsSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { StoredCampaign } from '../../actors/campaign/opening.ts';
import { createEvidence } from '../../actors/records/evidence.ts';
import { createRecords } from '../../actors/records/records.ts';
import type { Plan } from '../../machines/commander/plan.ts';
import { STATE_FOLDER } from '../../machines/state-folder.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { orUndefined } from '../errors/or-undefined.ts';
import { formatPlan, readPlanFile, requirePlan } from '../plans/plan-file.ts';
import { readSavedState } from '../store/snapshot-file.ts';

/** The file in which the user was shown the plan that waits for approval. */
interface Offer {
  path: string;
  plan: Plan;
  /** Tells that plan from a later one in the same state folder. */
  planRef: string | undefined;
}

const offerPath = (state: string): string => join(state, STATE_FOLDER.offer.name);

/** Writes a waiting plan to a file, by default in the state folder, and remembers where. Returns the file's path. */
export function offerPlan(state: string, plan: Plan, out?: string): string {
  const earlier = readOffer(state);
  // The user may still edit the file that they were given, so it stays the one that is watched.
  const isOnOffer = earlier && earlier.planRef === waitingPlanRef(state) && existsSync(earlier.path);
  if (out === undefined && isOnOffer && !editedOffer(state)) return earlier.path;
  const text = formatPlan(plan);
  const path = out === undefined ? freePath(state, text) : resolve(out);
  writeFileSync(path, text);
  diskFiles.writeDurably(
    offerPath(state),
    JSON.stringify({ path, plan, planRef: waitingPlanRef(state) } satisfies Offer),
  );
  return path;
}

/** Keeps the derived plan that is in force as `plan.yaml`, for the user to edit. A file that they have edited stays. Returns its path. */
export function saveDerivedPlan(state: string): string | undefined {
  // Only a convenience, so a full disk must not hide how the campaign ended.
  return orUndefined(() => {
    const { extras, snapshot } = readSavedState(state) as StoredCampaign;
    const { plan, needsApproval } = snapshot.context;
    if (extras.settings.source.kind !== 'mission' || !plan || needsApproval) return undefined;
    const records = createRecords(createEvidence(diskFiles, state));
    const earlier = readOffer(state)?.path;
    if (earlier && existsSync(earlier) && !uneditedOffer(state)) return earlier;
    return offerPlan(state, records.get('plan', plan.ref).plan, uneditedOffer(state) && earlier);
  });
}

/** The path of the offered plan file, if it no longer says what the waiting plan says. */
export function editedOffer(state: string): string | undefined {
  const offer = readOffer(state);
  if (!offer?.planRef || offer.planRef !== waitingPlanRef(state) || !existsSync(offer.path)) return undefined;
  if (diskFiles.read(offer.path) === formatPlan(offer.plan)) return undefined;
  try {
    return formatPlan(readPlanFile(offer.path)) === formatPlan(requirePlan(offer.plan)) ? undefined : offer.path;
  } catch {
    // A file that is no longer a valid plan was edited too.
    return offer.path;
  }
}

/** The name of the offered plan file, if it is in the state folder just as it was written. */
export function uneditedOffer(state: string): string | undefined {
  const offer = readOffer(state);
  const isOurs = offer && dirname(offer.path) === state && diskFiles.read(offer.path) === formatPlan(offer.plan);
  return isOurs ? basename(offer.path) : undefined;
}

function waitingPlanRef(state: string): string | undefined {
  const context = (readSavedState(state) as StoredCampaign | undefined)?.snapshot.context;
  return context?.needsApproval ? context.plan?.ref : undefined;
}

const readOffer = (state: string): Offer | null => JSON.parse(diskFiles.read(offerPath(state)) ?? 'null');

/** An earlier plan file may hold the user's edits. */
function freePath(state: string, text: string): string {
  for (let serial = 1; ; serial++) {
    const path = join(state, serial === 1 ? 'plan.yaml' : `plan-${serial}.yaml`);
    if ((diskFiles.read(path) ?? text) === text) return path;
  }
}
