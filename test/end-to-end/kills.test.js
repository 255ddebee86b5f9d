import { spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readJournal } from '../../adapters/store/journal.ts';
import { createProcessJobs, startCampaign } from '../../index.ts';
import { planOf, SOLVE } from '../support/arithmetic.js';
import {
  createArena,
  loggedCalls,
  runArguments,
  runCommand,
  standIn,
  startCommand,
  until,
} from '../support/campaigns.js';
import { isAlive, processesUnder } from '../support/processes.js';
import { FLEET, fleetAnd } from '../support/recovery.js';
import { campaignBin, git } from '../support/scratch.js';

const SLOW = ['09', '10'];
const hasProc = process.platform === 'linux';
const canMount = spawnSync('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'tmpfs', '/tmp']).status === 0;

/** A campaign whose slow units stay in their first round until `release`. */
function createSlowCampaign(...flags) {
  const arena = createArena();
  const { root, state } = arena;
  onTestFinished(() => createProcessJobs().endAll(root));
  const wait = `case $ask$CAMPAIGN_UNIT in generate09 | generate10) until [ -e '${root}/go' ]; do sleep 0.05; done ;; esac`;
  const env = { STAND_IN_WORK: `${wait}\n${SOLVE}`, TMPDIR: join(root, 'tmp') };
  mkdirSync(env.TMPDIR);
  const args = [...runArguments(arena), '--allow', 'commit,tag', ...flags];
  const eventsOf = (type) => readJournal(state).filter((event) => event.type === type);
  const generating = () => loggedCalls(arena).filter(({ ask }) => ask === 'generate');
  return {
    ...arena,
    env,
    eventsOf,
    start: () => startCommand(arena, args, env),
    release: () => writeFileSync(join(root, 'go'), ''),
    untilMidRound: (calls = 10) => until(() => eventsOf('unit.scored').length === 8 && generating().length === calls),
    unitsCalled: () => generating().map(({ unit }) => unit),
    slowPids: () => generating().flatMap(({ unit, pid }) => (SLOW.includes(unit) ? pid : [])),
  };
}

const greens = (campaign) => campaign.eventsOf('unit.scored').filter(({ status }) => status === 'GREEN');

test.skipIf(!hasProc)(
  'a coordinator that is killed, alone or with its group, repeats no call, and a second one is refused',
  async () => {
    const campaign = createSlowCampaign();
    const first = campaign.start();
    await campaign.untilMidRound();
    const intruder = await campaign.start().ended;
    expect(intruder.code).toBe(2);
    expect(intruder.stdout + intruder.stderr).toContain(`process ${first.child.pid}`);

    first.child.kill('SIGKILL');
    await first.ended;
    const second = campaign.start();
    await until(() => campaign.eventsOf('campaign.started').length === 2);
    process.kill(-second.child.pid, 'SIGKILL');
    await second.ended;
    expect(campaign.slowPids().map(isAlive)).toEqual([true, true]);
    campaign.release();

    expect((await campaign.start().ended).code).toBe(0);
    const calls = loggedCalls(campaign).map(({ ask, unit }) => `${ask} ${unit}`);
    expect(calls).toEqual([...new Set(calls)]);
    expect(greens(campaign)).toHaveLength(22);
    expect(git(campaign.repo, 'rev-list', '--count', 'main..GOLD/sums')).toBe('1');
    expect(processesUnder(campaign.state)).toEqual([]);
  },
);

test.skipIf(!hasProc)(
  'after Ctrl-C, SIGTERM or a reboot nothing is alive, and only unfinished units run again',
  async () => {
    const campaign = createSlowCampaign('--calls', '10');
    const stops = [({ pid }) => process.kill(-pid, 'SIGINT'), (child) => child.kill('SIGTERM')];
    for (const [index, stop] of stops.entries()) {
      const { child, ended } = campaign.start();
      await campaign.untilMidRound(10 + 2 * index);
      stop(child);
      expect((await ended).code).toBe(3);
      expect(processesUnder(campaign.state)).toEqual([]);
    }

    const { child, ended } = campaign.start();
    await campaign.untilMidRound(14);
    child.kill('SIGKILL');
    await ended;
    // Frozen first, so that no wrapper sees its command die.
    for (const signal of ['STOP', 'KILL'])
      spawnSync('sh', ['-c', `kill -s ${signal} ${processesUnder(campaign.state).join(' ')}`]);
    rmSync(campaign.env.TMPDIR, { recursive: true });
    mkdirSync(campaign.env.TMPDIR);
    campaign.release();
    await campaign.start().ended;

    expect(campaign.unitsCalled().sort()).toEqual(fleetAnd(...SLOW, ...SLOW, ...SLOW));
    expect(greens(campaign)).toHaveLength(10);
  },
);

test.skipIf(!hasProc)(
  'detach leaves units to be adopted, and those that are killed from outside run again',
  async () => {
    const campaign = createSlowCampaign();
    const { root, repo, state } = campaign;
    const env = {
      ...process.env,
      ...campaign.env,
      CLAUDE: standIn,
      CLAUDEX: standIn,
      STAND_IN_LOG: join(root, 'calls.log'),
    };
    const start = () => startCampaign({ repo, state, env, plan: planOf(), sandbox: false, budgets: { calls: 10 } });
    const first = start();
    await campaign.untilMidRound();

    expect((await first.detach()).status).toBe('detached');
    expect(campaign.slowPids().map(isAlive)).toEqual([true, true]);
    const { pid } = loggedCalls(campaign).find(({ unit }) => unit === '09');
    process.kill(pid, 'SIGKILL');
    const second = start();
    await until(() => campaign.eventsOf('campaign.started').length === 2);
    const [round] = campaign.eventsOf('round.started');
    await createProcessJobs().endAll(join(state, round.round, 'units/10'));
    campaign.release();
    await second.result;

    expect(campaign.unitsCalled().sort()).toEqual(fleetAnd(...SLOW));
    expect(greens(campaign)).toHaveLength(10);
  },
);

test('a dead backend gives exit 4, before anything is paid or in mid-campaign, and costs no repair', async () => {
  const arena = createArena();
  const dead = join(arena.root, 'dead');
  const work = `[ $ask != generate ] || eval "$DYING"
    if [ -e '${dead}' ]; then echo 'API Error: Connection error.' >&2; exit 1; fi
    ${SOLVE}`;
  const run = (args, DYING = '') => runCommand(arena, args, { STAND_IN_WORK: work, STAND_IN_PROBES: '1', DYING });
  const resume = ['resume', '--state', arena.state];
  writeFileSync(dead, '');

  const before = await run([...runArguments(arena), '--calls', '10']);
  expect(before.code).toBe(4);
  expect(before.stdout + before.stderr).toContain('Connection error');
  expect(loggedCalls(arena).map(({ ask }) => ask)).toEqual(['probe']);

  rmSync(dead);
  expect((await run(resume, `: >'${dead}'`)).code).toBe(4);
  rmSync(dead);
  expect((await run(resume)).code).toBe(1);

  const scored = readJournal(arena.state).filter(({ type }) => type === 'unit.scored');
  expect(scored.map(({ unit, status }) => `${unit} ${status}`).sort()).toEqual(FLEET.map((unit) => `${unit} GREEN`));
});

test.skipIf(!canMount)('a disk that fills in mid-round gives a clear stop, and the campaign resumes', () => {
  const arena = createArena();
  const disk = join(arena.root, 'disk');
  mkdirSync(disk);
  const args = [...runArguments({ ...arena, state: join(disk, 'state') }), '--allow', 'commit'];
  const script = `mount -t tmpfs -o size=16m tmpfs "$DISK"
    FILL=1 "$@"; echo "first $?"
    rm "$DISK/filler"
    "$@" >/dev/null; echo "second $?"
    grep '"unit.scored"' "$DISK/state/events.jsonl" | grep -v GREEN`;
  const work = `${SOLVE}
    if [ "$FILL$ask$CAMPAIGN_UNIT" = 1generate10 ]; then
      until [ $(grep -c '"unit.scored"' "$DISK/state/events.jsonl") = 9 ]; do sleep 0.05; done
      cat /dev/zero >"$DISK/filler"
    fi`;
  const { stdout, stderr } = spawnSync(
    'unshare',
    ['-rm', 'sh', '-c', script, 'sh', process.execPath, campaignBin, ...args],
    {
      cwd: arena.repo,
      encoding: 'utf8',
      env: { ...process.env, DISK: disk, CLAUDE: standIn, CLAUDEX: standIn, STAND_IN_WORK: work },
    },
  );

  expect(stdout + stderr).toContain('The disk is full');
  expect(stdout).toMatch(/first 4\nsecond 0\n$/);
  expect(arena.show('src/double.sh')).toBe('echo $(($1 * 2))');
});
