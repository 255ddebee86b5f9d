import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { cleanCampaign, cullLineage, pauseCampaign, readEvents, readStatus } from '../../../index.ts';
import { phaseOf, planOf, SOLVE } from '../../support/arithmetic.js';
import {
  createArena,
  loggedCalls,
  runArguments,
  runCommand,
  runScripted,
  startCommand,
  startScripted,
  until,
} from '../../support/campaigns.js';
import { isAlive } from '../../support/processes.js';
import { git, writeFiles } from '../../support/scratch.js';
import { jsonLines, statusOf } from './operating.js';

const generating = (arena, when) => loggedCalls(arena, when).filter(({ ask }) => ask === 'generate');

/** Starts a campaign whose units do their work, then wait for `release`. */
async function startWaiting(arena, lineages) {
  const gate = join(arena.root, 'go');
  const args = [...runArguments(arena, planOf([phaseOf('double', lineages)])), '--allow', 'commit,tag', '--json'];
  const wait = `while [ $ask = generate ] && [ -d ${arena.root} ] && [ ! -e ${gate} ]; do sleep 0.3; done`;
  const running = startCommand(arena, args, { STAND_IN_WORK: `${SOLVE}\n${wait}` });
  onTestFinished(() => running.child.kill() && running.ended);
  await until(() => generating(arena).length === lineages.length * 10);
  return { ...running, release: () => writeFileSync(gate, '') };
}

const inState =
  (arena) =>
  (...args) =>
    runCommand(arena, [...args, '--state', arena.state]);

test('a second terminal sees, culls and pauses a live campaign, which then resumes to its end', async () => {
  const arena = createArena();
  const campaign = inState(arena);
  const { child, ended, release } = await startWaiting(arena, ['kept', 'dropped']);
  const live = await statusOf(arena, '--state', arena.state);
  expect(live).toMatchObject({ status: 'running', owner: expect.stringContaining(`${child.pid}`), calls: 20 });
  await expect(cleanCampaign({ state: arena.state, purge: true })).rejects.toMatchObject({ code: 'OWNED' });
  await expect(cullLineage('nope', arena)).rejects.toThrow(/no lineage "nope".*culled: kept, dropped/);

  expect(await campaign('cull', 'dropped')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Culled dropped'),
  });
  const living = generating(arena).filter(({ pid }) => isAlive(pid));
  expect(living.map(({ lineage }) => lineage)).toEqual(Array(10).fill('kept'));
  await expect(cullLineage('double/dropped', arena)).rejects.toThrow(/already ended \(culled\)/);

  expect(await campaign('pause')).toMatchObject({ code: 0, stdout: expect.stringContaining('Pausing') });
  release();
  const paused = await ended;
  expect([paused.code, jsonLines(paused).at(-1).status]).toEqual([3, 'paused']);
  await expect(pauseCampaign(arena)).rejects.toThrow(/Nothing is running.*"paused"/);

  expect((await campaign('clean')).code).toBe(0);
  expect((await campaign('resume')).code).toBe(0);
  expect(generating(arena)).toHaveLength(20);
  expect((await campaign('frontier')).stdout).toMatch(
    /^double\/kept: generation 0[\s\S]*reached .* passes 3 of 3 tests/,
  );
  expect((await campaign('status')).stdout).toMatch(/^sums · complete[\s\S]*✓ double .*won by kept/);
});

test('a crash is told from a stop, and clean keeps the work of units that nobody has frozen yet', async () => {
  const arena = createArena();
  const { child, ended, release } = await startWaiting(arena, ['direct']);
  child.kill('SIGKILL');
  await ended;
  expect(readStatus(arena)).toMatchObject({ status: 'crashed', owner: null });
  release();
  await until(() => generating(arena, 'end').length === 10 && !generating(arena).some(({ pid }) => isAlive(pid)));

  expect((await cleanCampaign(arena)).keptWorkspaces).toBe(10);
  expect((await inState(arena)('resume')).code).toBe(0);
  expect(generating(arena)).toHaveLength(10);

  // Completing has freed the workspaces. This one stands for what a removal that was cut short leaves.
  writeFiles(arena.state, { 'workspaces/slots/left/work/file': 'left' });
  expect(await cleanCampaign(arena)).toMatchObject({ keptWorkspaces: 0, freedBytes: expect.toSatisfy((n) => n > 0) });
  expect(existsSync(join(arena.state, 'workspaces/slots'))).toBe(false);
  expect((await inState(arena)('report')).code).toBe(0);
  expect((await inState(arena)('clean', '--purge')).code).toBe(0);
  expect(existsSync(arena.state)).toBe(false);
  expect(git(arena.repo, 'tag')).toContain('GOLD/sums');
});

test('a purge ends stray agents, and leaves every file that the campaign did not make', async () => {
  const arena = createArena();
  const own = { 'notes.md': 'a', 'plan.yaml': 'b', 'patches/mine.patch': 'c', 'phases/moon/full.txt': 'd' };
  writeFiles(arena.state, own);
  const { child, ended } = await startWaiting(arena, ['direct']);
  child.kill('SIGKILL');
  await ended;
  await cleanCampaign({ state: arena.state, purge: true });
  expect(generating(arena).filter(({ pid }) => isAlive(pid))).toEqual([]);
  const left = [...Object.keys(own), 'patches', 'phases', 'phases/moon'];
  expect(readdirSync(arena.state, { recursive: true }).toSorted()).toEqual(left.toSorted());
});

test('a purge knows the evidence of a replaced plan, and the drafts that a crash leaves', async () => {
  const arena = createArena();
  await runScripted(arena, undefined, { plan: planOf([phaseOf('triple')]), budgets: { calls: 1 } });
  await runScripted(arena, undefined, { plan: planOf(), budgets: { calls: 100 } });
  expect(readdirSync(arena.state)).toEqual(expect.arrayContaining(['replaced', 'probes']));
  writeFiles(arena.state, {
    'patches/0123456789ab-0123456789ab.patch.V1StGXR8.draft': '',
    'phases/double/squads/direct/g0/04-refute/confirmation/answer.json': '',
    'final/02-advise/confirmation/answer.json': '',
    'replaced/mine.txt': 'a',
  });
  await cleanCampaign({ state: arena.state, purge: true });
  expect(readdirSync(arena.state, { recursive: true })).toEqual(['replaced', 'replaced/mine.txt']);
});

test('SIGTERM ends every agent and exits 3, and the status of a resumed handle includes the earlier run', async () => {
  const arena = createArena();
  const { child, ended } = await startWaiting(arena, ['direct']);
  child.kill('SIGTERM');
  const stopped = await ended;
  expect([stopped.code, jsonLines(stopped).at(-1).status]).toEqual([3, 'stopped']);
  expect(generating(arena).filter(({ pid }) => isAlive(pid))).toEqual([]);
  expect(readEvents(arena).slice(0, -1)).toEqual(jsonLines(stopped).slice(0, -1));

  const { run } = startScripted(arena);
  for await (const _ of run.events) break;
  expect(run.status()).toMatchObject({ status: 'running', name: 'sums', calls: 10 });
  await run.stop();
  expect(run.status()).toMatchObject({ status: 'stopped', calls: 10 });
});
