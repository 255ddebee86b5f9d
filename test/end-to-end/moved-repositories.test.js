import { mkdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findCampaign } from '../../index.ts';
import { phaseOf, planOf, solution } from '../support/arithmetic.js';
import { createArena, runScripted, solving } from '../support/campaigns.js';
import { checkoutBytes } from '../support/rounds.js';
import { createRepository, git, writeFiles } from '../support/scratch.js';

const BEFORE_ANY_ROUND = { plan: planOf(), budgets: { calls: 1 } };
const TO_THE_END = { budgets: { calls: 100 } };

function amendAndPrune(repo) {
  const base = git(repo, 'rev-parse', 'HEAD').trim();
  writeFiles(repo, { 'src/triple.sh': 'echo amended\n' });
  git(repo, 'commit', '-qa', '--amend', '-m', 'Amended');
  git(repo, 'reflog', 'expire', '--expire=now', '--all');
  git(repo, 'gc', '-q', '--prune=now');
  expect(() => git(repo, 'cat-file', '-e', base)).toThrow();
  return base;
}

function expectCheckpointOn(repo, base) {
  expect(git(repo, 'rev-parse', 'campaign/sums^').trim()).toBe(base);
  expect(git(repo, 'show', 'campaign/sums:src/double.sh').trim()).toBe(solution('double')['src/double.sh'].trim());
  git(repo, 'fsck', '--full');
}

test('a repository that was moved, amended and pruned is found from inside, and no other project is taken for it', async () => {
  const arena = createArena();
  const { root, repo } = arena;
  vi.stubEnv('XDG_STATE_HOME', join(root, 'state-home'));
  onTestFinished(() => vi.unstubAllEnvs());
  const plan = planOf(undefined, { setup: 'true' });
  const { state } = await runScripted({ repo }, solving, { plan, budgets: { calls: 10 } });
  const moved = join(root, 'moved');
  renameSync(repo, moved);
  const base = amendAndPrune(moved);
  const other = createRepository({ 'other.txt': 'Another project.\n' }, repo);
  const [snapshot, before] = [readFileSync(join(state, 'snapshot.json')), checkoutBytes(moved)];

  for (const given of [other, undefined, root])
    await expect(runScripted({ repo: given, state }, solving, TO_THE_END)).rejects.toMatchObject({
      code: 'BAD_REPOSITORY',
      message: expect.stringContaining('--repo'),
    });
  expect(readFileSync(join(state, 'snapshot.json'))).toEqual(snapshot);
  expect(findCampaign({ repo: join(moved, 'src') })).toBe(state);
  const { status } = await runScripted({ repo: moved }, solving, TO_THE_END);

  expect(status).toBe('complete');
  expectCheckpointOn(moved, base);
  expect(checkoutBytes(moved)).toEqual(before);
  expect(git(other, 'for-each-ref', 'refs/heads/campaign')).toBe('');
});

test('a clone stands in for the repository when the user names it', async () => {
  const arena = createArena();
  await runScripted(arena, solving, BEFORE_ANY_ROUND);
  const clone = join(arena.root, 'clone');
  git(arena.root, 'clone', '-q', arena.repo, clone);

  const { events } = await runScripted({ ...arena, repo: clone }, solving, { budgets: { calls: 1 } });

  expect(events[0]).toMatchObject({ type: 'campaign.started', resumed: true, repo: clone });
});

test('a shallow clone with held-out tests gets its checkpoint when its base is pruned during a round', async () => {
  const arena = createArena();
  git(arena.repo, 'commit', '-q', '--allow-empty', '-m', 'Second');
  const [repo, holdout] = [join(arena.root, 'shallow'), join(arena.root, 'held-out')];
  git(arena.root, 'clone', '-q', '--depth', '1', `file://${arena.repo}`, repo);
  git(repo, 'remote', 'set-head', 'origin', '--delete');
  git(repo, 'remote', 'remove', 'origin');
  mkdirSync(holdout);
  writeFiles(holdout, { 'secret.txt': 'Held out.\n' });
  let base;
  const script = (turn) => {
    if (turn.round) base ??= amendAndPrune(repo);
    return solving(turn);
  };

  const { status } = await runScripted({ ...arena, repo }, script, {
    plan: planOf([phaseOf('double', ['direct'], { holdout })]),
  });

  expect(status).toBe('complete');
  expectCheckpointOn(repo, base);
});
