import { readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { frontierPath, readFrontiers } from '../../../actors/succession/frontier-files.ts';
import { recheckFrontier } from '../../../actors/succession/succession-actor.ts';
import { diskFiles } from '../../../adapters/disk/disk-files.ts';
import { scratchFolder } from '../../support/scratch.js';
import { ARM, createArms, dyingAfter, passing, runOf } from './arms.js';

const claim = (text, reference) => ({ text, reference });

async function pausedArms() {
  const arms = createArms();
  for (const generation of [0, 1, 2, 3]) await arms.settle(runOf(generation));
  return arms;
}

describe('grading', () => {
  test.each([
    ['more tests at an earlier step', passing(6, { step: 1 }), 'advanced'],
    ['a higher metric', passing(5, { metric: -2 }), 'advanced'],
    ['a later step', passing(5, { metric: -50, step: 7 }), 'advanced'],
    ['the same standing', passing(5, { metric: -50 }), 'unmoved'],
    ['a later step with the metric lost', passing(5, { step: 12 }), 'unmoved'],
    ['fewer tests with a higher metric', passing(4, { metric: 9, step: 12 }), 'unmoved'],
    ['no standing', null, 'unmoved'],
  ])('a successor with %s is graded against the snapshot', async (_, standing, grade) => {
    const arms = createArms();
    await arms.settle(runOf(0, { standing: passing(5, { metric: -50 }) }));
    const output = await arms.settle(runOf(1, { standing, banked: [claim('progress', 'log')] }));
    expect(output.grade).toBe(grade);
    expect(arms.frontier().banked).toHaveLength(grade === 'advanced' ? 1 : 0);
    expect(output.refused.map(({ cause }) => cause)).toEqual(grade === 'advanced' ? [] : ['no-advance']);
  });

  test('a question with no measure advances by a new artifact, and not by new words for an old one', async () => {
    const arms = createArms();
    const bank = async (generation, banked) => (await arms.settle(runOf(generation, { standing: null, banked }))).grade;
    expect(await bank(0, [claim('n > 10', 'proof-1')])).toBe('advanced');
    expect(await bank(1, [claim('n is at least 11', 'proof-1')])).toBe('unmoved');
    expect(await bank(2, [claim('n < 15', 'proof-2')])).toBe('advanced');
  });

  test('a new dead end every time is recorded, and still trips the stop-guard', async () => {
    const arms = createArms();
    await arms.settle(runOf(0));
    for (const generation of [1, 2, 3]) {
      const output = await arms.settle(runOf(generation, { ruledOut: [claim(`idea ${generation}`, 'log')] }));
      expect(output).toMatchObject({ grade: 'ruled-out', decision: generation < 3 ? 'minted' : 'paused' });
    }
    expect(arms.frontier().ruledOut).toHaveLength(3);
  });

  test('a stored claim counts only while its reference resolves', async () => {
    const arms = createArms();
    const banked = [claim('the lexer works', 'log')];
    await arms.settle(runOf(0, { banked }));
    arms.missing.add('log');
    expect((await arms.settle(runOf(1))).reason).toContain('Set aside "the lexer works": "log" no longer resolves.');
    expect(arms.frontier()).toMatchObject({ banked: [], lapsed: { banked } });
    arms.missing.delete('log');
    expect(await recheckFrontier(arms, ARM)).toMatchObject({ banked, lapsed: { banked: [] } });
    expect(arms.frontier().banked).toEqual(banked);
  });
});

describe('minting', () => {
  test('after a regression the successor branches from the best state, unless that is gone', async () => {
    const arms = createArms();
    await arms.settle(runOf(0, { standing: passing(5) }));
    expect((await arms.settle(runOf(1))).successor).toEqual({ generation: 2, parent: 'run-1', state: 'state-0' });
    arms.missing.add('state-0');
    expect(await arms.settle(runOf(2))).toMatchObject({ grade: 'unmoved', successor: { state: 'state-2' } });
  });

  test.each([null, 'nowhere'])('a run whose state is %s is deferred, never queued and not charged', async (state) => {
    const arms = createArms();
    await arms.settle(runOf(0));
    expect(await arms.settle(runOf(1, { state, standing: passing(9) }))).toMatchObject({ decision: 'deferred' });
    expect(arms.frontier()).toMatchObject({ generation: 1, unmovedStreak: 0, snapshot: passing(1) });
    expect(arms.queue()).toHaveLength(1);
    expect((await arms.settle(runOf(1, { id: 'again' }))).successor).toMatchObject({ generation: 2, parent: 'again' });
  });

  test('an arm whose wave has a winner is graded, and mints nothing', async () => {
    const arms = createArms();
    expect(await arms.settle(runOf(0), { wanted: false })).toMatchObject({ grade: 'advanced', decision: 'retired' });
    expect(arms.frontier().snapshot).toEqual(passing(1));
    expect(arms.queue()).toEqual([]);
  });

  test('a pause holds against more generations, and an unpause mints once however often it is repeated', async () => {
    const arms = await pausedArms();
    expect((await arms.settle(runOf(3), { generations: 99 })).decision).toBe('paused');
    const lifted = await arms.settle(runOf(3), { unpause: true });
    expect(await arms.settle(runOf(3), { unpause: true })).toEqual(lifted);
    expect(arms.queue().map(({ generation }) => generation)).toEqual([1, 2, 3, 4]);
    expect(arms.frontier().unmovedStreak).toBe(0);
  });

  test('arms that settle together each keep their row and their own file, whatever they are called', async () => {
    const root = scratchFolder();
    const arms = createArms(diskFiles, join(root, 'arms'));
    const names = ['a/b', 'a-b', 'A/B', '../../up', 'queue', '名前', '\0', 'x'.repeat(5000)];
    await Promise.all(names.map((arm) => arms.settle(runOf(0), { arm })));
    const armsOf = (rows) => rows.map(({ arm }) => arm).sort();
    expect(armsOf(readFrontiers(diskFiles, arms.folder))).toEqual(names.toSorted());
    expect(armsOf(arms.queue())).toEqual(names.toSorted());
    expect(Object.keys(arms.queue()[0])).toEqual(['arm', 'generation', 'parent', 'state']);
    expect(readdirSync(root)).toEqual(['arms']);
    expect(readdirSync(arms.folder)).toHaveLength(names.length + 1);
  });

  test.each([0, 1])('an unpause killed after %i writes ends as an undisturbed one does', async (writes) => {
    const [calm, killed] = [await pausedArms(), await pausedArms()];
    const unpause = (arms, files) => arms.settle(runOf(3), { unpause: true }, files);
    await expect(unpause(killed, dyingAfter(writes, killed.files))).rejects.toThrow('killed');
    expect(await unpause(killed)).toEqual(await unpause(calm));
    expect(killed.files.contents).toEqual(calm.files.contents);
  });
});

describe.each([
  ['frontier', (folder) => frontierPath(folder, ARM)],
  ['queue', (folder) => join(folder, 'queue.json')],
])('a %s file', (_, pathIn) => {
  test.each([
    ['is cut short', (text) => text.slice(0, 40), 'BAD_STATE'],
    ['holds null', () => 'null', 'BAD_STATE'],
    ['was edited', (text) => text.replace('"generation": 1', '"generation": 7'), 'BAD_STATE'],
    ['is from a newer release', (text) => text.replace('"version": 1', '"version": 2'), 'NEWER_STATE'],
  ])('that %s is refused by name, and nothing is written', async (_, damage, code) => {
    const arms = createArms(diskFiles, scratchFolder());
    await arms.settle(runOf(0));
    const path = pathIn(arms.folder);
    writeFileSync(path, damage(readFileSync(path, 'utf8')));
    const contents = () => readdirSync(arms.folder).map((name) => readFileSync(join(arms.folder, name), 'utf8'));
    const before = contents();
    await expect(arms.settle(runOf(1))).rejects.toMatchObject({ code, message: expect.stringContaining(path) });
    expect(contents()).toEqual(before);
  });
});

test("one arm's frontier under another's name is refused", async () => {
  const arms = createArms(diskFiles, scratchFolder());
  await arms.settle(runOf(0), { arm: 'rival' });
  renameSync(frontierPath(arms.folder, 'rival'), frontierPath(arms.folder, ARM));
  expect(() => arms.frontier()).toThrow('holds the frontier of "rival"');
});
