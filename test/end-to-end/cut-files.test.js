import { execFile, execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { phaseOf, planOf, SOLVE } from '../support/arithmetic.js';
import { createArena, loggedCalls, runArguments, standIn } from '../support/campaigns.js';
import { campaignBin } from '../support/scratch.js';

const canMount = spawnSync('unshare', ['-Urm', 'mount', '-t', 'tmpfs', 'none', '/tmp']).status === 0;
const LINES = 3000;

/** It writes a table that no test reads. Its first call meets a full disk, and says nothing. */
const meetingFullDisk = ({ root, state }, { freedBlocks, thenCleared }) => `
    if mkdir ${root}/once 2>/dev/null; then
      until [ $(grep -c '"unit.scored"' ${state}/events.jsonl) = 9 ]; do sleep 0.05; done
      sleep 0.5
      cat /dev/zero >${state}/ballast 2>/dev/null
      truncate -s -${freedBlocks * 4096} ${state}/ballast
    fi
    seq ${LINES} >src/table.txt 2>/dev/null
    ${thenCleared ? `rm -f ${state}/ballast` : ''}`;

/** Unit 01 alone solves the phase, and then does `more`. */
async function runOnSmallDisk(arena, more) {
  const { root, state, repo } = arena;
  mkdirSync(state);
  const work = `if [ $ask$CAMPAIGN_UNIT = generate01 ]; then ${SOLVE}\n${more}\nfi`;
  const script = `mount -t tmpfs -o size=32m none ${state}
    "$@" || { rm ${state}/ballast; "$1" "$2" resume --state ${state}; }`;
  const plan = planOf([phaseOf('double', ['direct'], { owns: ['src/double.sh', 'src/table.txt'] })]);
  const command = [process.execPath, campaignBin, ...runArguments(arena, plan), '--allow', 'commit'];
  const env = {
    ...process.env,
    XDG_STATE_HOME: join(root, 'state-home'),
    CLAUDEX: standIn,
    CLAUDE: standIn,
    STAND_IN_LOG: join(root, 'calls.log'),
    STAND_IN_WORK: work,
  };
  await promisify(execFile)('unshare', ['-Urm', 'sh', '-c', script, 'sh', ...command], { cwd: repo, env });
  return loggedCalls(arena).filter(({ ask }) => ask === 'generate').length;
}

test.skipIf(!canMount).each([
  ['cut short, on a disk that has room again', { freedBlocks: 1, thenCleared: true }],
  ['left empty, on a disk that stays full', { freedBlocks: 0, thenCleared: false }],
])('a file that was %s is not committed, and its unit is called again', async (_, how) => {
  const arena = createArena();

  const calls = await runOnSmallDisk(arena, meetingFullDisk(arena, how));

  expect(arena.show('src/table.txt').split('\n').at(-1)).toBe(`${LINES}`);
  expect(calls).toBe(11);
});

test.skipIf(!canMount).each([
  ['empties a file is called once', ': >src/table.txt', 0, 10],
  ['fills exactly a block is believed the second time', 'yes 1234567 | head -512 >src/table.txt', 4096, 11],
])('on a disk that only has little room, a unit that %s', async (_, work, bytes, expectedCalls) => {
  const arena = createArena();
  writeFileSync(join(arena.repo, 'src/table.txt'), 'old\n');
  execFileSync('sh', ['-c', 'git add -A && git commit -qm Table'], { cwd: arena.repo });

  const calls = await runOnSmallDisk(arena, work);

  const size = execFileSync('git', ['cat-file', '-s', 'campaign/sums:src/table.txt'], { cwd: arena.repo });
  expect([Number(size), calls]).toEqual([bytes, expectedCalls]);
});
