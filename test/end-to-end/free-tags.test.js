import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { planOf } from '../support/arithmetic.js';
import { createArena, runScripted, solving } from '../support/campaigns.js';
import { git } from '../support/scratch.js';

const tagsOf = ({ eventsOf }) => eventsOf('checkpoint.created').map(({ tag }) => tag);
const notesOf = ({ eventsOf }) => eventsOf('campaign.noted').map(({ message }) => message);
const refsOf = (repo) => git(repo, 'for-each-ref', '--format=%(refname) %(objectname)').split('\n');

test('tags that exist, are folders or appear on the way are passed over, and only its own are pushed', async () => {
  const arena = createArena();
  const { repo, root } = arena;
  git(root, 'init', '-q', '--bare', 'remote');
  git(repo, 'remote', 'add', 'origin', join(root, 'remote'));
  for (const tag of ['GOLD/double', 'GOLD/double-2/old']) git(repo, 'tag', tag);
  const first = await runScripted(arena, solving, { plan: planOf(), budgets: { calls: 10 } });
  expect(notesOf(first)).toEqual(['The tag GOLD/double is taken, so phase double gets GOLD/double-3.']);
  git(repo, 'tag', '-d', 'GOLD/double-2/old');
  for (const tag of ['GOLD/sums', 'GOLD/sums-2/x']) git(repo, 'tag', tag);
  const before = refsOf(repo);

  const second = await runScripted(arena, solving, { budgets: { calls: 100 }, allow: ['push'] });

  expect([second.status, tagsOf(second)]).toEqual(['complete', ['GOLD/double-3', 'GOLD/sums-3']]);
  expect(notesOf(second)).toEqual(['The tag GOLD/sums is taken, so the last checkpoint gets GOLD/sums-3.']);
  expect(refsOf(repo)).toEqual(expect.arrayContaining(before));
  expect(git(join(root, 'remote'), 'tag')).toBe('GOLD/double-3\nGOLD/sums-3');
});

test('a tag that a waiting campaign will make is left to it, also by one that is granted tags late', async () => {
  const arena = createArena();
  vi.stubEnv('XDG_STATE_HOME', join(arena.root, 'home'));
  onTestFinished(() => vi.unstubAllEnvs());
  const rival = { ...arena, state: join(arena.root, 'rival') };
  await runScripted(arena, solving, { plan: planOf(), allow: ['tag'] });
  await runScripted(rival, solving, { plan: planOf(undefined, { name: 'other' }), allow: [] });

  expect(tagsOf(await runScripted(rival))).toEqual(['GOLD/double-2', 'GOLD/other']);
  expect(tagsOf(await runScripted(arena))).toEqual(['GOLD/double', 'GOLD/sums']);
});
