import { join } from 'node:path';
import { storedCampaign } from '../../actors/campaign/opening.ts';
import { caveatsOf } from '../../actors/commander/caveats.ts';
import type { SavedState } from '../../actors/ports/store.ts';
import { createEvidence } from '../../actors/records/evidence.ts';
import { createRecords } from '../../actors/records/records.ts';
import { readFrontiers } from '../../actors/succession/frontier-files.ts';
import type { CampaignEvent } from '../../machines/commander/events.ts';
import { isUngated } from '../../machines/commander/plan.ts';
import { CampaignError } from '../../machines/errors.ts';
import type { CampaignOverview } from '../../machines/overview/overview.ts';
import { revisionsOf } from '../../machines/overview/revisions.ts';
import type { Frontier } from '../../machines/succession/frontier.ts';
import type { Timed } from '../../machines/time.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { orUndefined } from '../errors/or-undefined.ts';
import { readSavedState } from '../store/snapshot-file.ts';
import { type Chapter, historyOf } from './history.ts';
import { type Patch, readPatches } from './patches.ts';

/** All that a report shows, in either format. */
export interface Dossier {
  overview: CampaignOverview;
  revisions: string[];
  chapters: Chapter[];
  /** By the path that events name. */
  patches: Map<string, Patch>;
  frontiers: Frontier[];
  /** Why the frontiers could not be read. */
  frontierFault: string | null;
  isUngated?: boolean;
  /** What a green gate leaves unsaid. */
  caveats?: string;
  /** The commit of the user's uncommitted work, if the branch starts with one. */
  ownWork: string | null;
}

export function dossierOf(overview: CampaignOverview & { state: string }, events: Timed<CampaignEvent>[]): Dossier {
  const { state, repo, checkpoints } = overview;
  const withoutPaths = pathHider({ '<state>': state, '<repo>': repo });
  const winners = events.filter((event) => event.type === 'winner.chosen');
  // What was committed matters most, and then what may yet be.
  const byImportance = [...checkpoints, ...winners.filter(({ place }) => !place.lineage).reverse(), ...winners];
  return {
    overview: withoutPaths(overview),
    revisions: withoutPaths(revisionsOf(events)),
    chapters: historyOf(withoutPaths(events)),
    patches: readPatches(
      state,
      byImportance.map(({ patch }) => patch),
    ),
    ...withoutPaths(frontiersIn(state)),
    ...withoutPaths(orUndefined(() => termsIn(state)) ?? { ownWork: null }),
  };
}

function termsIn(state: string): Pick<Dossier, 'isUngated' | 'caveats' | 'ownWork'> {
  const { snapshot, extras } = storedCampaign(readSavedState(state) as SavedState, state);
  const { plan, head } = snapshot.context;
  const evidence = createEvidence(diskFiles, state);
  const frozen = plan ? createRecords(evidence).get('plan', plan.ref) : undefined;
  return {
    isUngated: frozen && isUngated(frozen.plan),
    caveats: frozen && caveatsOf(evidence, frozen, head),
    ownWork: extras.settings.changesOn ? extras.settings.base : null,
  };
}

/** A damaged frontier may be the very reason why the campaign failed, so it must not fail the report too. */
function frontiersIn(state: string): Pick<Dossier, 'frontiers' | 'frontierFault'> {
  try {
    return { frontiers: readFrontiers(diskFiles, join(state, 'arms')), frontierFault: null };
  } catch (error) {
    if (error instanceof CampaignError) return { frontiers: [], frontierFault: error.message };
    throw error;
  }
}

/** A report is read on other machines, where this one's folders mean nothing. */
function pathHider(folders: Record<string, string | null>): <Data>(data: Data) => Data {
  const names = new Map(Object.entries(folders).flatMap(([name, folder]) => (folder ? [[folder, name]] : [])));
  const alternatives = [...names.keys()].map((folder) => folder.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  const pattern = new RegExp(`(?<![\\w.-])(?:${alternatives.join('|')})(?![\\w-])`, 'g');
  const hide = (_: string, value: unknown): unknown =>
    typeof value === 'string' ? value.replace(pattern, (folder) => names.get(folder) ?? folder) : value;
  return (data) => JSON.parse(JSON.stringify(data, hide));
}
