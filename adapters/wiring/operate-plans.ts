import { existsSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { CampaignRun } from '../../actors/campaign/run-campaign.ts';
import type { CampaignExtras } from '../../actors/campaign/settings.ts';
import type { SavedState, Store } from '../../actors/ports/store.ts';
import type { CommanderContext } from '../../machines/commander/context.ts';
import type { Plan } from '../../machines/commander/plan.ts';
import { CampaignError } from '../../machines/errors.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { formatPlan, readPlanFile, requirePlan } from '../plans/plan-file.ts';
import { diskStore } from '../store/disk-store.ts';
import { openSnapshotFile } from '../store/snapshot-file.ts';
import { startCampaign } from './campaign.ts';
import type { CampaignOptions } from './campaign-options.ts';

export type PlanningOptions = Omit<CampaignOptions, 'plan' | 'approve' | 'allow' | 'unpause'> & { mission: string };

/** The file in which the user was shown the plan that waits for approval. */
interface Offer {
  path: string;
  plan: Plan;
  /** Tells that plan from a later one in the same state folder. */
  planRef: string | undefined;
}

const offerPath = (state: string): string => join(state, 'offer.json');

/** Derives a plan and calls no unit: the run ends `awaiting-approval`, with the plan in its result. */
export function startPlanning(options: PlanningOptions): CampaignRun {
  const inner = options.ports?.store ?? diskStore;
  const store: Store = {
    open(folder) {
      const owned = inner.open(folder);
      return { ...owned, load: () => unapproved(owned.load(), folder) };
    },
  };
  return startCampaign({ ...options, approve: undefined, ports: { ...options.ports, store } });
}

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

/** The path of the offered plan file, if it no longer says what the waiting plan says. */
export function editedOffer(state: string): string | undefined {
  const offer = readOffer(state);
  if (!offer?.planRef || offer.planRef !== waitingPlanRef(state) || !existsSync(offer.path)) return undefined;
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
  const saved = openSnapshotFile(state).data;
  const context = saved && contextOf(saved);
  return context?.needsApproval ? context.plan?.ref : undefined;
}

const contextOf = ({ snapshot }: SavedState): CommanderContext => (snapshot as { context: CommanderContext }).context;

const readOffer = (state: string): Offer | null => JSON.parse(diskFiles.read(offerPath(state)) ?? 'null');

/** Starting on an approved campaign would resume it, and spend. */
function unapproved(saved: SavedState | undefined, folder: string): SavedState | undefined {
  const extras = saved?.extras as CampaignExtras | undefined;
  if (!saved || extras?.kind !== 'campaign') return saved;
  if (extras.spend.calls > 0)
    throw new CampaignError(
      'DIFFERENT_PLAN',
      `${folder} holds a campaign that has already begun. Go on with it ("campaign resume"), or plan anew in another folder (--state).`,
    );
  return contextOf(saved).needsApproval && !extras.settings.approvesPlans ? saved : undefined;
}

/** An earlier plan file may hold the user's edits. */
function freePath(state: string, text: string): string {
  for (let serial = 1; ; serial++) {
    const path = join(state, serial === 1 ? 'plan.yaml' : `plan-${serial}.yaml`);
    if ((diskFiles.read(path) ?? text) === text) return path;
  }
}
