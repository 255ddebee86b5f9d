import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeSealed } from '../../actors/records/sealed-file.ts';
import { diskFiles } from '../../adapters/disk/disk-files.ts';
import { commanderMachine, readStatus, startCampaign } from '../../index.ts';
import { expectUndisturbedEnd, open } from './checks.js';
import { fixturesOf } from './open.js';
import { callsIn } from './surroundings.js';

const released = (wanted) =>
  open(fixturesOf('campaign').find(({ set, name }) => set === 'version-1' && name === wanted).path);
const snapshotText = ({ state }) => readFileSync(join(state, 'snapshot.json'), 'utf8');
const resume = ({ state, env, facts }, options) => startCampaign({ state, env, ...facts.resume, ...options }).result;

function editSnapshot(fixture, from, to) {
  expect(snapshotText(fixture)).toContain(from);
  const { checksum: _, ...record } = JSON.parse(snapshotText(fixture).replaceAll(from, to));
  writeSealed(diskFiles, join(fixture.state, 'snapshot.json'), record);
}

test('a state that has since been renamed is migrated, and its round goes on', async () => {
  const fixture = released('advise');
  expect(JSON.parse(snapshotText(fixture))).toMatchObject({
    version: 1,
    state: { snapshot: { value: { proving: 'advising' } } },
  });
  expect(Object.keys(commanderMachine.states.proving.states)).not.toContain('advising');
  const values = [];

  await resume(fixture, {
    inspect: ({ snapshot, actorRef }) => actorRef.logic?.id === 'commander' && snapshot && values.push(snapshot.value),
  });

  expect(values[0]).toEqual({ proving: 'reviewing' });
  expectUndisturbedEnd(fixture);
  expect(JSON.parse(snapshotText(fixture)).version).toBeGreaterThan(1);
});

test.each([
  ['state', '"proving":"advising"', '"proving":"pondering"', '"root"'],
  ['invoke id', '"round":{"snapshot"', '"advisors":{"snapshot"', '"root/advisors"'],
])(
  'a released snapshot with a %s that no step knows is refused, calls nothing, and stays as it is',
  async (_, from, to, named) => {
    const fixture = released('advise');
    editSnapshot(fixture, from, to);
    const before = [snapshotText(fixture), callsIn(fixture.root)];

    await expect(resume(fixture)).rejects.toMatchObject({ code: 'BAD_STATE', message: expect.stringContaining(named) });

    expect([snapshotText(fixture), callsIn(fixture.root)]).toEqual(before);
  },
);

test.each([
  ['awaiting-approval', 'approve'],
  ['pending-checkpoint', 'allow-commit'],
  ['stop-guard', 'unpause'],
  ['paused', 'resume'],
  ['calls-spent', 'raise-calls'],
  ['generations-spent', 'raise-generations'],
  ['complete', null],
])('the released ending %s has its next step as data', (name, nextStep) => {
  expect(readStatus({ state: released(name).state }).nextStep).toBe(nextStep);
});
