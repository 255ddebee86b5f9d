import { expect, test } from 'vitest';
import { createOutcomeLog } from '../../../actors/proving/outcome-log.ts';
import { runOncePerStage } from '../../../actors/proving/shared-runs.ts';
import { createEvidence } from '../../../actors/records/evidence.ts';
import { diskFiles } from '../../../adapters/disk/disk-files.ts';
import { judgeReading } from '../../../machines/round/verdict.ts';
import { scratchFolder } from '../../support/scratch.js';

const CHECK = { command: 'make test', timeoutMs: 1000, expect: {}, holdouts: [], ownBuild: true };

/** `step` gives how many runs it took. Each has a log of its own on the same folder, as after a restart. */
function rig() {
  const evidence = createEvidence(diskFiles, scratchFolder());
  const open = (surroundings) => createOutcomeLog(evidence, 'id', 'id', undefined, surroundings);
  let steps = 0;
  async function step({
    stage = 'gate',
    greens = 1,
    repeatsUnderMs,
    gives = [],
    check,
    surroundings,
    outcomes,
    ...layout
  } = {}) {
    let runs = 0;
    async function run({ checks: [asked] }) {
      const [passed, total] = gives[runs++] ?? [3, 3];
      const reading = { exitCode: Number(passed < total), tally: { passed, total, metric: null, format: 'tap' } };
      return { ...judgeReading(reading, asked.expect), exitCode: reading.exitCode, check: asked, ms: 100 };
    }
    const trial = { key: `step-${++steps}`, input: 'base', tree: 'tree', without: [], checkpoints: [], ...layout };
    const tools = { checker: { run }, outcomes: outcomes ?? open(surroundings) };
    await runOncePerStage(
      tools,
      { ...trial, check: { ...CHECK, ...check } },
      { stage, greens, repeatsUnderMs, base: 'base' },
      {},
    );
    return runs;
  }
  return { step, open };
}

test('each stage runs once, however many steps it has and however often another has run', async () => {
  const { step } = rig();
  const runs = [];
  for (const stage of ['scoring', 'scoring', 'gate', 'gate', 'checkpoint', 'checkpoint'])
    runs.push(await step({ stage }));

  expect(runs).toEqual([1, 1, 1, 0, 1, 0]);
});

test('steps that ask at the same time share one run', async () => {
  const { step, open } = rig();
  const outcomes = open();

  expect(await Promise.all([step({ outcomes }), step({ outcomes })])).toEqual([1, 0]);
});

test.each([
  ['another tree', { tree: 'other' }],
  ['another command', { check: { command: 'make check' } }],
  ['held-out tests', { check: { holdouts: [{ path: 'held', overlay: 'tests' }] } }],
  ['other tests to hold', { check: { held: { passing: ['adds'] } } }],
  ['a hidden folder', { without: ['held'] }],
  ['another timeout', { check: { timeoutMs: 500 } }],
  ["the input's build", { check: { ownBuild: false } }],
  ['a commit between the base and the tree', { input: 'checkpoint', checkpoints: ['checkpoint'] }],
  ['another base commit or sandbox', { surroundings: 'opened' }],
  ['a higher total to reach', { check: { expect: { atLeast: 4 } } }],
  ['a test to name', { check: { expect: { names: ['adds'] } } }],
  ['its writes watched', { watched: [] }],
  ['a run that costs next to nothing', { repeatsUnderMs: 200 }],
  ['more greens to show', { greens: 2 }],
])('a step with %s runs for itself', async (_, change) => {
  const { step } = rig();
  await step();

  expect(await step(change)).toBe(1);
});

test('a tree over the base has the same history as an input, and its run meets a lower total', async () => {
  const { step } = rig();
  await step();

  expect(await step({ input: 'tree', checkpoints: ['tree'], check: { expect: { atLeast: 3, format: 'tap' } } })).toBe(
    0,
  );
});

test('a checkpoint takes the run that it had on its real parent, unless the setting differs otherwise', async () => {
  const { step } = rig();
  await step({ input: 'first', checkpoints: ['first'] });
  const committed = { input: 'tree', checkpoints: ['first', 'tree'] };

  expect([
    await step(committed),
    await step({ ...committed, without: ['held'] }),
    await step({ ...committed, checkpoints: ['other', 'first', 'tree'], without: ['held'] }),
  ]).toEqual([0, 1, 1]);
});

test('after a red run in any step, it takes five greens in a row before one is reused', async () => {
  const { step, open } = rig();
  await step();
  open().add('tree', CHECK, 'elsewhere', { status: 'RED', exitCode: 1, tally: null });

  expect([await step(), await step()]).toEqual([5, 0]);
});

test('a run that counts too few tests leaves no earlier one to reuse', async () => {
  const { step } = rig();
  const check = { expect: { atLeast: 3 } };
  await step({ check });
  await step({ check, stage: 'checkpoint', gives: [[2, 2]] });

  expect(await step({ check })).toBe(1);
});
