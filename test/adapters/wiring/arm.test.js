import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { defer } from '../../../actors/host/deferred.ts';
import { readQueue } from '../../../actors/succession/queue-file.ts';
import { diskFiles } from '../../../adapters/disk/disk-files.ts';
import { startArm } from '../../../adapters/wiring/arm.ts';
import { dyingAfter, memoryFiles } from '../../actors/succession/arms.js';
import { projectRoot, scratchFolder } from '../../support/scratch.js';

/** An arm whose references are real files. Each run leaves one, and reports it as its state. */
function createArm(report = () => ({})) {
  const artifacts = scratchFolder();
  const state = scratchFolder();
  const turns = [];
  const start = (change) =>
    startArm({
      arm: 'smallest counterexample',
      objective: 'Find n',
      state,
      resolve: (reference) => existsSync(join(artifacts, reference)),
      async run(turn) {
        turns.push(turn);
        writeFileSync(join(artifacts, turn.id), `left by generation ${turn.generation}`);
        return { state: turn.id, ...(await report(turn)) };
      },
      ...change,
    });
  return {
    start,
    state,
    artifacts,
    turns,
    generations: () => turns.map(({ generation }) => generation),
    queue: () => readQueue(diskFiles, join(state, 'arms')),
  };
}

async function eventsOf(run) {
  const events = [];
  for await (const event of run.events) events.push(event);
  return events;
}

describe('acceptance', () => {
  test("an unclosed run mints one successor, of the next generation, that can read its parent's state", async () => {
    const banked = [{ text: '11 <= n <= 14', reference: 'run-1' }];
    const arm = createArm(({ generation }) => (generation === 0 ? { banked } : { closed: true }));
    expect((await arm.start().result).status).toBe('closed');
    expect(arm.queue()).toEqual([{ arm: 'smallest counterexample', generation: 1, parent: 'run-1', state: 'run-1' }]);
    expect(arm.generations()).toEqual([0, 1]);
    expect(arm.turns[1].frontier).toMatchObject({ objective: 'Find n', banked, generation: 1 });
    expect(readFileSync(join(arm.artifacts, arm.turns[1].state), 'utf8')).toBe('left by generation 0');
  });

  test('three successors that move nothing pause the arm, and a fourth runs only after an unpause', async () => {
    const arm = createArm();
    const paused = { status: 'paused', reason: expect.stringContaining('3 successors in a row moved nothing') };
    expect(await arm.start({ unpause: true }).result).toMatchObject(paused);
    expect(await arm.start({ generations: 50 }).result).toMatchObject(paused);
    expect(arm.generations()).toEqual([0, 1, 2, 3]);
    expect(arm.queue()).toHaveLength(3);
    expect(await arm.start({ unpause: true }).result).toMatchObject(paused);
    expect(arm.generations()).toEqual([0, 1, 2, 3, 4, 5, 6]);
  });

  test('a banked claim whose reference does not resolve is refused and reported', async () => {
    const claim = { text: 'n is 12', reference: 'no-such-proof' };
    const run = createArm(() => ({ banked: [claim] })).start({ generations: 1, ports: { clock: { now: () => 42 } } });
    const { frontier, reason } = await run.result;
    expect(JSON.stringify(frontier)).not.toContain('n is 12');
    expect(reason).toContain('Refused "n is 12": "no-such-proof" does not resolve.');
    expect(await eventsOf(run)).toMatchObject([
      { type: 'arm.dispatched', run: 'run-1', generation: 0, state: null, time: 42 },
      { type: 'arm.settled', grade: 'unmoved', refused: [{ ...claim, cause: 'unresolved' }] },
      { type: 'arm.ended', status: 'exhausted' },
    ]);
  });
});

describe('starting again', () => {
  test('a deferred generation runs again under a new id, from the same state', async () => {
    const arm = createArm(({ id }) => ({ 'run-2': { state: null }, 'run-3': { closed: true } })[id]);
    expect((await arm.start().result).status).toBe('deferred');
    expect((await arm.start().result).status).toBe('closed');
    expect(arm.turns.slice(1)).toMatchObject([
      { id: 'run-2', generation: 1, state: 'run-1' },
      { id: 'run-3', generation: 1, state: 'run-1' },
    ]);
  });

  test('an exhausted arm goes on once it is given more generations, with its objective as now worded', async () => {
    const arm = createArm();
    for (const generations of [2, 2]) expect((await arm.start({ generations }).result).status).toBe('exhausted');
    expect(arm.generations()).toEqual([0, 1]);
    expect((await arm.start({ generations: 3, objective: 'Find n < 15' }).result).frontier.objective).toBe(
      'Find n < 15',
    );
    expect(arm.generations()).toEqual([0, 1, 2]);
  });

  test('an aborted run is repeated under its id, and sees no claim or state that has vanished meanwhile', async () => {
    const controller = new AbortController();
    const arm = createArm(async ({ generation, signal }) => {
      if (generation === 0) return { banked: [{ text: 'n > 10', reference: 'run-1' }] };
      if (controller.signal.aborted) return { closed: true };
      await new Promise((resolve) => {
        signal.addEventListener('abort', resolve);
        controller.abort();
      });
    });
    expect((await arm.start({ signal: controller.signal }).result).status).toBe('interrupted');
    rmSync(join(arm.artifacts, 'run-1'));
    await arm.start().result;
    expect(arm.turns.slice(1)).toMatchObject([
      { id: 'run-2', state: 'run-1', frontier: { banked: [{ text: 'n > 10' }] } },
      { id: 'run-2', state: null, frontier: { banked: [] } },
    ]);
  });

  test('a pause keeps the run in flight and dispatches no other, and a second owner is refused', async () => {
    const [started, released] = [defer(), defer()];
    const arm = createArm(() => {
      started.resolve();
      return released.promise;
    });
    const run = arm.start();
    await started.promise;
    await expect(arm.start().result).rejects.toMatchObject({ code: 'OWNED' });
    const result = run.pause();
    released.resolve();
    expect((await result).status).toBe('interrupted');
    expect(arm.generations()).toEqual([0]);
    await arm.start({ generations: 2 }).result;
    expect(arm.generations()).toEqual([0, 1]);
  });

  test('an arm killed before any one of its writes ends as an undisturbed one does', async () => {
    const live = async (writes) => {
      const files = memoryFiles();
      const ids = [];
      const start = (through) =>
        startArm({
          arm: 'search',
          objective: 'Find n',
          state: '/memory',
          ports: { files: through, store: storeOn(through) },
          resolve: () => true,
          run({ id }) {
            ids.push(id);
            return { state: id };
          },
        }).result;
      const first = await start(dyingAfter(writes, files)).catch((error) => {
        expect(error.message).toBe('killed');
      });
      const result = first ?? (await start(files));
      return { wasKilled: !first, ids, result, queue: readQueue(files, '/memory/arms') };
    };
    const calm = await live(Infinity);
    let writes = 0;
    for (let life = await live(0); life.wasKilled; life = await live(++writes)) {
      expect([life.result, life.queue, [...new Set(life.ids)]]).toEqual([calm.result, calm.queue, calm.ids]);
      // Only a run whose report was not yet saved is asked for again.
      expect(life.ids.length).toBeLessThanOrEqual(calm.ids.length + 1);
    }
    expect(writes).toBeGreaterThan(20);
  });
});

const storeOn = (files) => ({
  open: () => ({
    load: () => JSON.parse(files.read('/snapshot') ?? 'null') ?? undefined,
    save: (state) => files.writeDurably('/snapshot', JSON.stringify(state)),
    close() {},
  }),
});

describe('refusals', () => {
  test.each([
    [{ generations: 0 }, 'generations'],
    [{ resolve: undefined }, 'resolve'],
    [{ run: () => undefined }, 'expected object'],
    [{ run: () => ({ standing: { metric: Number.NaN } }) }, 'standing.metric'],
    [{ run: () => ({ ruled_out: [] }) }, 'ruled_out'],
  ])('bad input names its cause, and leaves the arm able to start: %o', async (change, cause) => {
    const arm = createArm(() => ({ closed: true }));
    const refusal = { code: 'BAD_INPUT', message: expect.stringContaining(cause) };
    await expect(arm.start(change).result).rejects.toMatchObject(refusal);
    expect((await arm.start().result).status).toBe('closed');
  });

  test.each([{ arm: 'other' }, { objective: 'Find m' }])('a closed arm does not answer for %o', async (change) => {
    const arm = createArm(() => ({ closed: true }));
    await arm.start().result;
    await expect(arm.start(change).result).rejects.toMatchObject({ code: 'DIFFERENT_PLAN' });
    expect((await arm.start().result).status).toBe('closed');
    expect(arm.turns).toHaveLength(1);
  });

  test.each(['snapshot.json', 'arms'])('deleting %s does not make an arm start over', async (name) => {
    const arm = createArm();
    await arm.start({ generations: 1 }).result;
    rmSync(join(arm.state, name), { recursive: true });
    await expect(arm.start().result).rejects.toMatchObject({ code: 'BAD_STATE' });
    expect(arm.turns).toHaveLength(1);
  });
});

test('the example closes its question in seven generations', () => {
  const example = join(projectRoot, 'reference/examples/arm.mjs');
  const lines = execFileSync(process.execPath, [example, scratchFolder()], { encoding: 'utf8' }).trim().split('\n');
  expect(lines).toHaveLength(8);
  expect(lines.at(-1)).toBe('closed: Up to 7000, 6171 has the longest chain: 261 steps');
});
