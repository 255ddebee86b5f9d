import { expect, test } from 'vitest';
import { createMachine } from 'xstate';
import { defer } from '../../../actors/host/deferred.ts';
import { startRun } from '../../../actors/host/run.ts';
import { diskStore, systemClock } from '../../../index.ts';
import { scratchFolder } from '../../support/scratch.js';

/** Runs these tasks side by side, until all are done. */
function startTasks(folder, tasks, store = diskStore) {
  const region = (src) => ({
    initial: 'working',
    states: { working: { invoke: { src, onDone: 'done' } }, done: { type: 'final' } },
  });
  const each = (make) => Object.fromEntries(Object.entries(tasks).map(([name, work]) => [name, make(name, work)]));
  return startRun({
    ports: { clock: systemClock, store, jobs: { async endAll() {} } },
    prepare: async ({ effects, own }) => ({
      machine: createMachine({ type: 'parallel', states: each(region) }).provide({
        actors: each((_, work) => effects.task((_input, scope) => work(scope))),
      }),
      snapshot: own(folder).load()?.snapshot,
      conclude: (halt) => halt,
    }),
    lastEvent: () => ({ type: 'ended' }),
  });
}

test('when one effect fails, running work is kept, nothing is launched, and a resume does only the rest', async () => {
  const folder = scratchFolder();
  const failed = defer();
  const done = [];
  let isBroken = true;
  const afterFailure = () => failed.promise.then(() => new Promise(setImmediate));
  const tasks = {
    async failing() {
      failed.resolve();
      if (isBroken) throw new Error('Broken.');
      done.push('failing');
    },
    running: () => afterFailure().then(() => done.push('running')),
    async parked(scope) {
      await afterFailure();
      await scope.mayLaunch();
      done.push('parked');
    },
    sleeping: (scope) => scope.sleepUntil(isBroken ? Number.MAX_SAFE_INTEGER : 0),
  };

  await expect(startTasks(folder, tasks).result).rejects.toMatchObject({ message: 'Broken.' });
  expect(done).toEqual(['running']);
  isBroken = false;

  expect(await startTasks(folder, tasks).result).toBe('settled');
  expect(done).toEqual(['running', 'failing', 'parked']);
});

test('a disk that fills before the last event hides neither the result nor the event, and frees the folder', async () => {
  const folder = scratchFolder();
  const open = () => {
    const owned = diskStore.open(folder);
    const save = (state, events) => {
      if (events.length > 0) throw new Error('ENOSPC: write');
      owned.save(state, events);
    };
    return { ...owned, save };
  };
  const run = startTasks(folder, { async quick() {} }, { open });

  expect(await run.result).toBe('settled');
  for await (const event of run.events) expect(event.type).toBe('ended');
  expect(() => diskStore.open(folder).close()).not.toThrow();
});
