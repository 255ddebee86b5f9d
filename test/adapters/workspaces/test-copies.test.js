import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../../support/scratch.js';
import { openCampaign, read, scratchRepository } from '../git/fixture.js';

/** At this speed a copy would take hours. */
const SLOW = 0.001;

async function open(bytesPerMs) {
  const campaign = await openCampaign(scratchRepository(), { origin: {}, pool: { bytesPerMs } });
  const leaseTest = (key, signal) => campaign.lease(key, { isCommitted: true }, signal);
  return { ...campaign, leaseTest, slots: () => readdirSync(join(campaign.state, 'workspaces/slots')).length };
}

test('tests that are quicker than a copy take turns in one, and each finds it clean', async () => {
  const { leaseTest, workspaces, slots } = await open(SLOW);
  const found = await Promise.all(
    ['a', 'b', 'c', 'd'].map(async (key) => {
      const { path } = await leaseTest(key);
      const text = read(path, 'a.txt');
      writeFiles(path, { 'a.txt': key });
      workspaces.release(key);
      return text;
    }),
  );
  expect([found, slots(), workspaces.diskUse(8).mostChecks]).toEqual([Array(4).fill('a\n'), 1, 1]);
});

test('a test that has waited as long as a copy takes gets its own', async () => {
  const { leaseTest, workspaces, slots } = await open(4096);
  await Promise.all([leaseTest('a'), leaseTest('b')]);
  workspaces.release('a');
  expect([slots(), workspaces.diskUse(2).mostChecks]).toEqual([2, 2]);
});

test('no test waits for an agent, and no agent for a test', async () => {
  const { lease, leaseTest, slots } = await open(SLOW);
  await lease('unit');
  await leaseTest('test');
  await lease('other');
  expect(slots()).toBe(3);
});

test('a test that waits can be stopped, or released', async () => {
  const { leaseTest, workspaces, slots } = await open(SLOW);
  await leaseTest('a');
  const stop = new AbortController();
  const waiting = Promise.allSettled([leaseTest('b', stop.signal), leaseTest('c')]);
  await leaseTest('a');
  stop.abort(new Error('Stopped.'));
  workspaces.release('c');
  const reasons = (await waiting).map(({ reason }) => reason.message);
  expect([reasons, slots()]).toEqual([['Stopped.', 'The workspace c was released before it was ready.'], 1]);
});
