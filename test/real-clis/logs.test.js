import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readRecord } from '../../adapters/jobs/record.ts';
import { stepsOfJob } from '../../adapters/logs/attempt-steps.ts';
import { chosenModels } from '../../adapters/models/models-file.ts';
import { prepareAgent } from './support/call-agent.js';
import { inTurns } from './support/model-server.js';
import { prepareRecipe, RECIPES } from './support/recipes.js';

const PROGRAMS = ['claude', 'codex', ...RECIPES.filter(({ canRun }) => canRun).map(({ name }) => name)];

async function stepsOf(name, ...replies) {
  const recipe = RECIPES.find((each) => each.name === name);
  let seat = { program: name };
  const { start, root } = await prepareAgent('claudex', inTurns(...replies), undefined, (env, { url }) => {
    if (!recipe) return env;
    const prepared = prepareRecipe(recipe, url);
    seat = { effort: undefined, ...chosenModels({ models: prepared.path }).lead };
    return prepared.env;
  });
  await start(seat);
  const steps = [];
  for await (const step of stepsOfJob(readRecord(join(root, 'call-0')), { follow: true })) steps.push(step);
  return steps;
}

test.each(PROGRAMS)('what %s prints is followed as steps', async (name) => {
  const steps = await stepsOf(name, { run: 'cat a.txt' }, { run: 'cat missing' }, { say: 'Done.' });

  expect(steps.filter(({ type }) => type === 'ran').map(({ text }) => text)).toEqual(['cat a.txt', 'cat missing']);
  expect(steps).toContainEqual({ type: 'result', text: 'old' });
  expect(steps.map(({ text }) => text).join()).toContain('No such file');
  expect(steps.at(-1)).toEqual({ type: 'answer', text: 'Done.' });
  expect(steps.filter(({ type }) => type === 'output')).toEqual([]);
});

test.each(PROGRAMS)('a usage limit of %s is shown as one', async (name) => {
  const error = { type: 'usage_limit_reached', code: 429, message: 'The usage limit has been reached' };
  const steps = await stepsOf(name, {
    status: 429,
    error,
    headers: { 'retry-after': name === 'claude' ? '3600' : '1' },
  });

  expect(steps.map(({ type }) => type)).toContain('limit');
  expect(steps.map(({ type }) => type)).not.toContain('answer');
});
