import { execFile, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { SOLVE } from '../support/arithmetic.js';
import {
  createArena,
  loggedCalls,
  runArguments,
  runCommand,
  standIn,
  startCommand,
  until,
} from '../support/campaigns.js';
import { FLEET, fleetAnd } from '../support/recovery.js';
import { campaignBin } from '../support/scratch.js';

const canMount = spawnSync('unshare', ['-Urm', 'mount', '-t', 'tmpfs', 'none', '/tmp']).status === 0;
const ONE_ROUND = ['--calls', '10', '--json'];
const unitsOf = (calls) => calls.flatMap(({ ask, unit }) => (ask === 'generate' ? unit : [])).sort();
const eventsIn = (text) => text.trim().split('\n').map(JSON.parse);
const statusesIn = (text) =>
  eventsIn(text)
    .find(({ type }) => type === 'round.ended')
    .ranking.map(({ status }) => status);

/** Units solve the phase, say so, and answer only once the file `go` is there. */
const waitingWork = (root, then = '') =>
  `${SOLVE}\nif [ $ask = generate ]; then echo >>${root}/ready; until [ -e ${root}/go ]; do sleep 0.1; done; ${then}\nfi`;

test('a hangup of the whole process group, with nobody to read the output, leaves agents to be adopted', async () => {
  const arena = createArena();
  const env = { STAND_IN_WORK: waitingWork(arena.root) };
  const { child, ended } = startCommand(arena, [...runArguments(arena), ...ONE_ROUND], env);
  await until(() => unitsOf(loggedCalls(arena)).length === 10);
  for (const stream of [child.stdout, child.stderr]) stream.destroy();

  process.kill(-child.pid, 'SIGHUP');

  expect((await ended).code).toBe(3);
  writeFileSync(join(arena.root, 'go'), '');
  const { stdout } = await runCommand(arena, ['resume', '--state', arena.state, '--json'], env);
  expect(statusesIn(stdout)).toEqual(Array(10).fill('GREEN'));
  expect(unitsOf(loggedCalls(arena))).toEqual(FLEET);
});

test.skipIf(!canMount)(
  'a full disk ends no agent and fails no candidate, and only spoiled work is paid for again',
  async () => {
    const arena = createArena();
    const { root, state, repo } = arena;
    mkdirSync(state);
    const script = `
    mount -t tmpfs -o size=32m none ${state}
    "$@" >${root}/first 2>&1 &
    until [ "$(cat ${root}/ready 2>/dev/null | wc -l)" = 10 ]; do sleep 0.1; done
    until [ $(grep -c unit.started ${root}/first) = 10 ]; do sleep 0.1; done
    cat /dev/zero >${state}/ballast
    touch ${root}/go
    wait $!
    echo $? >${root}/code
    until [ $(grep -c '^end generate' ${root}/calls.log) = 10 ]; do sleep 0.1; done
    # The coordinator may free a block as it stops, and then one answer fits.
    until [ $(grep -rlE '^(holding stdout|flushed)' ${state}/phases --include job.claim | grep -c /units/) = 10 ]; do sleep 0.1; done
    rm ${state}/ballast
    "$1" "$2" resume --state ${state} --json >${root}/second`;
    const env = {
      ...process.env,
      XDG_STATE_HOME: join(root, 'state-home'),
      CLAUDEX: standIn,
      CLAUDE: standIn,
      STAND_IN_LOG: join(root, 'calls.log'),
      STAND_IN_WORK: waitingWork(root, '[ $CAMPAIGN_UNIT != 07 ] || head -c 9000 /dev/zero >scratch'),
    };
    const command = [process.execPath, campaignBin, ...runArguments(arena), ...ONE_ROUND];

    await promisify(execFile)('unshare', ['-Urm', 'sh', '-c', `${script}; :`, 'sh', ...command], { cwd: repo, env });

    const read = (name) => readFileSync(join(root, name), 'utf8');
    expect(read('code')).toBe('4\n');
    expect(JSON.parse(read('first').trim().split('\n').at(-1))).toMatchObject({
      code: 'STORAGE_FAILED',
      message: expect.stringContaining(`the one that holds ${state}`),
      next: [`campaign resume --state ${state}`],
    });
    expect(statusesIn(read('second'))).toEqual(Array(10).fill('GREEN'));
    expect(unitsOf(loggedCalls(arena))).toEqual(fleetAnd('07'));
  },
);
