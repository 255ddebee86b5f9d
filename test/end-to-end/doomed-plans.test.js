import { readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { phaseOf, planOf, solution } from '../support/arithmetic.js';
import { createArena, runScripted, solving, startScripted } from '../support/campaigns.js';
import { git } from '../support/scratch.js';

const planWith = (phase, rest) => planOf([phaseOf('double', ['direct'], phase)], rest);
const writing =
  (files) =>
  ({ round }) =>
    round === 'generate' ? { files } : undefined;

test('paths are taken as they were meant: a list in one text, backslashes, a snapshot folder, a script to write', async () => {
  const arena = createArena({ 'test/__snapshots__/a.snap': 'old\n' });
  const files = { 'bin/new/greet.sh': 'echo hello\n', 'test/__snapshots__/a.snap': 'hello\n' };
  const plan = planWith({
    owns: 'bin\\new, test\\__snapshots__',
    fitness: 'sh bin/new/greet.sh | diff - test/__snapshots__/a.snap',
  });

  const { status } = await runScripted(arena, writing(files), { plan });

  expect([status, git(arena.repo, 'diff', '--name-only', 'main', 'campaign/sums')]).toEqual([
    'complete',
    Object.keys(files).join('\n'),
  ]);
});

test('each candidate is scored on its own build, so a stale green one does not pass', async () => {
  const arena = createArena({ '.gitignore': 'dist\n' });
  const plan = planWith(
    { owns: ['src'], fitness: 'sh dist/keep.sh 1 | grep 1; sh dist/double.sh 2 | grep 4' },
    { setup: 'mkdir dist; cp src/*.sh dist', gate: 'true' },
  );
  const script = ({ round, unit }) =>
    round === 'generate'
      ? { files: { ...solution('double'), ...(unit === '01' && { 'src/keep.sh': '' }) } }
      : undefined;

  const { status, eventsOf } = await runScripted(arena, script, { plan });

  const statuses = Object.fromEntries(eventsOf('round.ended')[0].ranking.map(({ unit, status }) => [unit, status]));
  expect([status, statuses['01'], statuses['02']]).toEqual(['complete', 'RED', 'GREEN']);
});

test('a harness that counts its assertions fails no right candidate, and one that cannot load loses', async () => {
  const arena = createArena();
  const plan = planWith({ harness: ['test/new.sh'], fitness: 'sh test/new.sh' });
  const harnessOf = (unit) => (unit === '01' ? 'if true; then\n' : 'test $(sh src/double.sh 1) = 2\n');
  const script = (turn) =>
    turn.round === 'harness' ? { files: { 'test/new.sh': harnessOf(turn.unit) }, answer: { tests: 3 } } : solving(turn);

  const { status, eventsOf } = await runScripted(arena, script, { plan });

  expect([status, eventsOf('round.ended')[0].ranking.at(-1)]).toMatchObject([
    'complete',
    { unit: '01', reason: expect.stringContaining('syntax error in test/new.sh') },
  ]);
});

test('a gate that wants subjects unlike the history is refused, and a sound one runs no more often for the check', async () => {
  const arena = createArena();
  const lint = "if git log main..HEAD --format=%s | grep -Ev '^(feat|fix)'; then exit 1; fi";
  await expect(runScripted(arena, solving, { plan: planWith({}, { gate: lint }) })).rejects.toMatchObject({
    code: 'RED_BASELINE',
    message: expect.stringMatching(/empty commit[\s\S]*Update the code[\s\S]*Take that step out/),
  });

  const runs = join(arena.root, 'runs');
  const plan = planWith({ fitness: 'false', owns: ['src'] }, { gate: `git rev-list --count HEAD >> ${runs}` });
  const { run } = startScripted(arena, solving, { plan });
  for await (const { type } of run.events) if (type === 'campaign.planned') run.stop();
  expect(readFileSync(runs, 'utf8')).toMatch(/^(1\n2|2\n1)\n(1\n){0,2}$/);
});

test('a branch that a running or waiting campaign will take is refused to a second', async () => {
  const arena = createArena();
  vi.stubEnv('XDG_STATE_HOME', join(arena.root, 'home'));
  const second = (rest) =>
    runScripted({ ...arena, state: join(arena.root, 'second') }, solving, { plan: planOf(), ...rest });
  const refusal = (message) => ({ code: 'REF_EXISTS', message: expect.stringMatching(message) });
  const { promise: refused, resolve } = withResolvers();
  const first = startScripted(arena, (turn) => (turn.round ? refused.then(() => solving(turn)) : undefined), {
    plan: planOf(),
    allow: [],
  });
  for await (const { type } of first.run.events) if (type === 'campaign.planned') break;

  await expect(second()).rejects.toMatchObject(refusal(/campaign\/sums will be taken.*is running/));
  resolve();
  expect((await first.run.result).status).toBe('pending-checkpoint');
  await expect(second()).rejects.toMatchObject(refusal(/waits to be resumed.*clean --purge/));
  const repo = join(arena.root, 'moved');
  renameSync(arena.repo, repo);
  await expect(second({ repo })).rejects.toMatchObject(refusal(/waits to be resumed/));
  renameSync(repo, arena.repo);
  expect((await second({ plan: planOf(undefined, { name: 'other' }) })).status).toBe('complete');
});

test.each([
  [['branch', 'campaign'], /beside refs\/heads\/campaign,/],
  [['worktree', 'add', '-q', '../tree', '-b', 'campaign/sums'], /checked out in .*tree/],
])('a branch that `git %j` put in the way is named', async (command, message) => {
  const arena = createArena();
  git(arena.repo, ...command);
  await expect(runScripted(arena, solving, { plan: planOf() })).rejects.toThrow(message);
});

function withResolvers() {
  let resolve;
  const promise = new Promise((settle) => (resolve = settle));
  return { promise, resolve };
}
