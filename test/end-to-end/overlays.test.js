import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startCampaign } from '../../index.ts';
import { until } from '../adapters/jobs/harness.js';
import { phaseOf, planOf, SOLVE } from '../support/arithmetic.js';
import { createArena, standIn } from '../support/campaigns.js';
import { hasOverlays } from '../support/overlays.js';

const LARGE = { 'data/large': '0'.repeat(33 * 2 ** 20) };
const RENAME = `node -e 'fs.renameSync("data", "moved")'`;

async function runLarge(fitness, alsoDoes = '') {
  const arena = createArena(LARGE);
  const { root, repo, state } = arena;
  const plan = planOf([phaseOf('double', ['direct'], { fitness })], {
    setup: 'mkdir deps; ln -s "$PWD/test/check.sh" deps/check',
    sandbox: { env: ['STAND_IN_*'] },
  });
  const work = `${SOLVE}\n${alsoDoes}\necho "$ask on $(stat -f -c %T "\${CAMPAIGN_CANDIDATE_PATH:-.}")" >&2`;
  const env = { PATH: process.env.PATH, HOME: root, CLAUDEX: standIn, CLAUDE: standIn, STAND_IN_WORK: work };
  const run = startCampaign({ repo, state, plan, env, allow: ['commit'] });
  const events = [];
  for await (const event of run.events) events.push(event);
  const inState = (folder) => readdirSync(join(state, folder), { recursive: true });
  const logs = inState('phases').filter((name) => name.endsWith('stderr_01.log'));
  return {
    ...arena,
    ...(await run.result),
    inState,
    rounds: events.flatMap(({ type, kind }) => (type === 'round.started' ? kind : [])),
    sights: logs.map((name) => readFileSync(join(state, 'phases', name), 'utf8').trim()),
  };
}

test.skipIf(!hasOverlays)(
  'a large project is worked on in overlays, with one setup, and leaves no workspace',
  async () => {
    const { status, show, sights, inState, state } = await runLarge('sh deps/check double');
    expect([status, show('src/double.sh')]).toEqual(['complete', expect.stringContaining('* 2')]);
    expect(sights).toEqual(expect.arrayContaining(['generate on overlayfs', 'refute on overlayfs']));
    expect(inState('workspaces/jobs').filter((name) => name.endsWith('stdout'))).toHaveLength(1);
    await until(() =>
      ['slots', 'outputs', 'layers'].every((name) => readdirSync(join(state, 'workspaces', name)).length === 0),
    );
    expect(existsSync(join(state, 'workspaces/copies-only'))).toBe(false);
  },
);

test.skipIf(!hasOverlays)(
  'a test may rename a committed folder, and once a unit could not, agents get copies',
  async () => {
    const quietly = `${RENAME} 2>/dev/null && sh deps/check double`;
    const { status, rounds, sights } = await runLarge(
      quietly,
      '[ $ask/$CAMPAIGN_UNIT != generate/02 ] || git mv data moved',
    );
    expect([status, rounds.includes('repair')]).toEqual(['complete', false]);
    expect(sights.filter((sight) => sight.endsWith('overlayfs'))).toEqual(['generate on overlayfs']);
  },
);
