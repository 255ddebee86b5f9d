import { expect, test } from 'vitest';
import { readEvents, startCampaign } from '../../index.ts';
import { git } from '../support/scratch.js';
import { open } from './checks.js';
import { fixturesOf } from './open.js';

const EDITED = ['killed', 'harness'];

test.each(fixturesOf('campaign').filter(({ name }) => EDITED.includes(name)))(
  '$set $name takes an edited plan, and buys no code twice',
  async ({ path }) => {
    const { repo, state, env, facts } = open(path);
    const plan = { ...facts.source.plan, limits: { ...facts.source.plan.limits, gateTimeout: 99 } };

    expect(await startCampaign({ repo, state, env, plan, ...facts.resume }).result).toMatchObject({
      status: 'complete',
    });

    const events = readEvents({ state });
    const bought = events
      .filter(({ type, kind }) => type === 'round.started' && ['harness', 'generate'].includes(kind))
      .map(({ kind, place }) => `${kind} ${place.phase} ${place.lineage}`);
    expect(events.some(({ message }) => message === 'The plan was edited: limits.gateTimeout.')).toBe(true);
    expect(bought).toEqual([...new Set(bought)]);
  },
);

test('a gate counts the checkpoint that version 1 made as a commit of its own', async () => {
  const { repo, state, env, facts } = open(fixturesOf('campaign').find(({ name }) => name === 'second-phase').path);
  const plan = { ...facts.source.plan, finalGate: 'test "$(git rev-list --count main..HEAD)" = 2' };

  const { status } = await startCampaign({ repo, state, env, plan, ...facts.resume }).result;

  expect([status, git(repo, 'rev-list', '--count', 'main..campaign/sums')]).toEqual(['complete', '2']);
});
