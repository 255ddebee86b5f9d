import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { callsIn, nextCommandsIn, ownStore, placesIn } from '../surroundings.js';
import { campaigns } from './campaigns.js';
import { interrupt, letFinish } from './interrupt.js';
import { git } from './project.js';

const coordinator = fileURLToPath(new URL('coordinator.js', import.meta.url));

export function startFirstRun(api, root, { source, start, hasOwnStore }, jobs) {
  const { repo, state } = placesIn(root);
  const ports = { jobs, store: hasOwnStore ? ownStore(root) : undefined };
  return api.startCampaign({ repo, state, sandbox: false, allow: ['commit', 'tag'], ...source, ...start, ports });
}

export function campaignMaker(name) {
  const campaign = campaigns[name];
  const { story, source, resume, wins, shown, hasOwnStore } = campaign;
  return {
    kind: hasOwnStore ? 'own-store' : 'campaign',
    story,

    /** Where it waits for the user, it gets the answer that the tests will give. */
    async runUndisturbed({ api }, root) {
      const { repo, state } = placesIn(root);
      const first = await startFirstRun(api, root, { ...campaign, hasOwnStore: false }).result;
      const last = campaign.at ? first : await api.startCampaign({ state, ...resume }).result;
      assert.equal(last.status, 'complete', last.message);
      const { calls, decisions, tokens } = api.readStatus({ state });
      const events = api.readEvents({ state });
      return {
        calls: callsIn(root),
        spend: { calls, decisions, tokens },
        tree: git(repo, 'rev-parse', 'campaign/sums^{tree}'),
        commits: git(repo, 'rev-list', '--count', 'main..campaign/sums'),
        tags: git(repo, 'tag'),
        rounds: events.filter(({ type }) => type === 'round.started').length,
      };
    },

    async leaveUnfinished(release, root) {
      await endFirstRun(release, root, name);
      const seen = hasOwnStore ? { events: ownStore(root).open().events() } : readStored(release, root);
      const events = seen.events.map(({ type, time }) => ({ type, time }));
      return { source, resume, wins, shown, ...seen, events };
    },
  };
}

async function endFirstRun({ api, folder }, root, name) {
  const campaign = campaigns[name];
  if (campaign.end === 'kill') {
    const { signal, stdout, stderr } = spawnSync(process.execPath, [coordinator, folder, root, name]);
    assert.equal(signal, 'SIGKILL', String(stderr));
    return letFinish(root, JSON.parse(stdout));
  }
  if (campaign.at) return interrupt(api, root, campaign, (jobs) => startFirstRun(api, root, campaign, jobs));
  const { status, state, plan } = await startFirstRun(api, root, campaign).result;
  if (status === 'awaiting-approval') api.offerPlan(state, plan);
}

function readStored({ api, folder }, root) {
  const { repo, state } = placesIn(root);
  const { status, name, grants, calls, decisions, tokens, phases, checkpoints } = api.readStatus({ state });
  const command = [join(folder, 'dist/cli/campaign.js'), 'status', '--state', state];
  return {
    overview: { status, name, grants, calls, decisions, tokens, phases, checkpoints },
    events: api.readEvents({ state }),
    frontiers: api.readCampaignFrontiers({ state }),
    next: nextCommandsIn(execFileSync(process.execPath, command, { cwd: repo, encoding: 'utf8' })),
  };
}
