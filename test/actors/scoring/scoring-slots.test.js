import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { defer } from '../../../actors/host/deferred.ts';
import { createFairRuns } from '../../../actors/scoring/fair-runs.ts';
import { createScoringSlots } from '../../../actors/scoring/scoring-slots.ts';

/** Runs that last until they are ended by name. */
function rig(count, spare) {
  const slots = createScoringSlots(count, spare);
  const fairRuns = createFairRuns({ slots, files: { list: () => [] }, sharesPorts: false });
  const running = new Map();
  const attempt = (name) => () => running.set(name, defer()).get(name).promise;
  return {
    ask: (name, isUrgent) => fairRuns('folder', name, attempt(name), isUrgent),
    alone: (name) => slots.alone(attempt(name)),
    running: () => setImmediate().then(() => [...running.keys()]),
    end(name, result = { job: {} }) {
      running.get(name).resolve(result);
      running.delete(name);
    },
  };
}

test('an urgent run goes before those that wait, and never beyond the limit', async () => {
  const { ask, running, end } = rig(1);
  for (const name of ['first', 'second']) ask(name);
  ask('lead', true);

  expect(await running()).toEqual(['first']);
  end('first');
  expect(await running()).toEqual(['lead']);
});

test('only an urgent run takes the spare slot, also one that was asked for before it was urgent', async () => {
  const { ask, running, end } = rig(1, 1);
  for (const name of ['first', 'second', 'twin']) ask(name);
  expect(await running()).toEqual(['first']);

  ask('twin', true);
  expect(await running()).toEqual(['first', 'twin']);
  end('first');
  expect(await running()).toEqual(['twin']);
});

test('a run that is alone has not even an urgent one beside it', async () => {
  const { ask, alone, running, end } = rig(2, 1);
  alone('alone');
  ask('lead', true);

  expect(await running()).toEqual(['alone']);
  end('alone');
  expect(await running()).toEqual(['lead']);
});

test('a run that two asked for goes on when the first of them is stopped', async () => {
  const { ask, running, end } = rig(1);
  const [stopped, other] = [ask('shared'), ask('shared')];
  await running();
  end('shared', Promise.reject(new Error('stopped')));
  await expect(stopped).rejects.toThrow('stopped');

  expect(await running()).toEqual(['shared']);
  end('shared', { job: {}, status: 'GREEN' });
  expect((await other).status).toBe('GREEN');
});
