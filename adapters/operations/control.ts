import { watch } from 'node:fs';
import { defer } from '../../actors/host/deferred.ts';
import type { Command } from '../../actors/ports/store.ts';
import { CampaignError } from '../../machines/errors.ts';
import type { SquadOverview } from '../../machines/overview/overview.ts';
import { inboxPath, postCommand, unreadCommands } from '../store/inbox.ts';
import type { CampaignLocator } from '../store/state-home.ts';
import { readStatus, type StoredOverview } from './status.ts';

const PATIENCE_MS = 60_000;
// A coordinator that dies changes no file.
const RECHECK_MS = 1000;

/** Tells the process that runs a campaign to let its agents finish and then stop. Resolves once it has heard. */
export async function pauseCampaign(locator: CampaignLocator = {}): Promise<StoredOverview> {
  const { state } = requireRunning(locator, 'pause');
  return deliver(state, { type: 'pause' }, () => true);
}

/** Ends one lineage of the running wave, named `lineage` or `phase/lineage`. Resolves once its jobs have ended. */
export async function cullLineage(name: string, locator: CampaignLocator = {}): Promise<StoredOverview> {
  const before = requireRunning(locator, 'cull');
  const phase = before.phases.find(({ status }) => status === 'running');
  const squad = before.squads.find(({ lineage }) => [lineage, `${phase?.id}/${lineage}`].includes(name.normalize()));
  if (!squad || !isActive(squad)) throw cannotCull(name, before, squad);
  const { lineage } = squad;
  const squadIn = ({ squads }: StoredOverview) => squads.find((each) => each.lineage === lineage);
  const after = await deliver(before.state, { type: 'cull', lineage }, (now) => !isActive(squadIn(now)));
  if (squadIn(after)?.status === 'culled') return after;
  throw cannotCull(name, after, squadIn(after));
}

const isActive = (squad?: SquadOverview): boolean => squad?.status === 'running' || squad?.status === 'queued';

function cannotCull(name: string, { squads, status }: StoredOverview, squad?: SquadOverview): CampaignError {
  const active = status === 'running' ? squads.filter(isActive).map(({ lineage }) => lineage) : [];
  const cause = !squad
    ? `There is no lineage "${name}" in a running wave.`
    : isActive(squad)
      ? `The run ended (${status}) before "${name}" was culled.`
      : `The lineage "${name}" has already ended (${squad.status}).`;
  const choices = active.length > 0 ? `These can be culled: ${active.join(', ')}.` : 'No squad is at work now.';
  return new CampaignError('BAD_INPUT', `${cause} ${choices}`);
}

function requireRunning(locator: CampaignLocator, verb: string): StoredOverview {
  const overview = readStatus(locator);
  if (overview.status === 'running') return overview;
  const mend = overview.status === 'crashed' ? ' Resume it, or end its stray agents with "campaign clean".' : '';
  throw new CampaignError(
    'BAD_INPUT',
    `Nothing is running, so there is nothing to ${verb}: the status of ${overview.name ?? overview.state} is "${overview.status}".${mend}`,
  );
}

async function deliver(
  state: string,
  command: Command,
  hasActed: (now: StoredOverview) => boolean,
): Promise<StoredOverview> {
  const giveUpAt = Date.now() + PATIENCE_MS;
  let changed = defer();
  postCommand(state, command);
  const watchers = [state, inboxPath(state)].map((folder) => watch(folder, () => changed.resolve()));
  const ticker = setInterval(() => changed.resolve(), RECHECK_MS);
  try {
    for (;;) {
      const isHeard = unreadCommands(state).length === 0;
      const now = readStatus({ state });
      if (now.status !== 'running' || (isHeard && hasActed(now))) return now;
      if (Date.now() > giveUpAt)
        throw new CampaignError(
          'INFRASTRUCTURE_FAILED',
          `The campaign's coordinator (${now.owner}) has not acted on the ${command.type} for a minute. If it is suspended, continue it: the request still stands.`,
        );
      await changed.promise;
      changed = defer();
    }
  } finally {
    clearInterval(ticker);
    for (const watcher of watchers) watcher.close();
  }
}
