import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readStatus } from '../../index.ts';
import { phaseOf, planOf, solution } from '../support/arithmetic.js';
import { createArena, runScripted, solving, startScripted, until } from '../support/campaigns.js';
import { git } from '../support/scratch.js';

const refsOf = ({ repo }) => git(repo, 'for-each-ref', '--format=%(refname)').split('\n');

function addRemote({ root, repo }) {
  const remote = join(root, 'remote.git');
  git(root, 'init', '-q', '--bare', remote);
  git(repo, 'remote', 'add', 'origin', remote);
  return remote;
}

test('three phases of three lineages take the floor of 272 unit calls, and leave a chain of tagged checkpoints', async () => {
  const arena = createArena({ 'src/quadruple.sh': 'echo 0\n' });
  const lineages = ['one', 'two', 'three'];
  const plan = planOf([
    phaseOf('quadruple', lineages, { needs: ['triple'] }),
    phaseOf('triple', lineages, { needs: ['double'] }),
    phaseOf('double', lineages),
  ]);
  const twoVariants = ({ round, phase, unit }) =>
    round === 'generate' ? { files: solution(phase, `variant ${unit % 2}`) } : undefined;

  const { status, turns, eventsOf } = await runScripted(arena, twoVariants, { plan });

  expect(status).toBe('complete');
  const units = turns.filter(({ role }) => role === 'unit');
  expect(units).toHaveLength(272);
  expect(readStatus(arena)).toMatchObject({ calls: 272, tokens: 1000 * turns.length, status: 'complete' });
  expect(eventsOf('campaign.planned')[0].worstCase.cleanCalls).toBe(272);
  expect(git(arena.repo, 'log', '--format=%s', 'campaign/sums').split('\n')).toEqual([
    'src/quadruple.sh prints its argument times 4',
    'src/triple.sh prints its argument times 3',
    'src/double.sh prints its argument times 2',
    'Start',
  ]);
  expect(git(arena.repo, 'rev-parse', 'GOLD/sums', 'GOLD/triple')).toBe(
    git(arena.repo, 'rev-parse', 'campaign/sums', 'campaign/sums~'),
  );
  expect(git(arena.repo, 'diff', '--name-only', 'main', 'GOLD/double')).toBe('src/double.sh');
  expect(git(arena.repo, 'status', '--porcelain', '--ignored')).toBe('');

  const fleet = units.filter((turn) => turn.round === 'generate' && turn.phase === 'double' && turn.lineage === 'one');
  expect(new Set(fleet.map(({ prompt }) => prompt)).size).toBe(1);
  expect(fleet.map(({ unit, model, effort }) => `${unit} ${model} ${effort}`).sort()).toEqual([
    ...['01', '02', '03', '04'].map((unit) => `${unit} gpt-5.6-sol high`),
    ...['05', '06', '07', '08', '09', '10'].map((unit) => `${unit} gpt-5.6-luna xhigh`),
  ]);
  expect(units.slice(-2).map(({ round, model, effort }) => `${round} ${model} ${effort}`)).toEqual(
    Array(2).fill('advise gpt-5.6-sol xhigh'),
  );
  expect(new Set(turns.filter(({ role }) => role === 'judge').map(({ model }) => model))).toEqual(new Set(['opus']));
});

test('each grant is separate: no commit, tag or push happens without its own', async () => {
  const arena = createArena();
  const remote = addRemote(arena);
  const plan = planOf([phaseOf('double'), phaseOf('triple')]);

  const pending = await runScripted(arena, solving, { plan, allow: [] });
  expect(pending.status).toBe('pending-checkpoint');
  expect(pending.message).toContain('selected, pending checkpoint');
  expect(refsOf(arena)).toEqual(['refs/heads/main']);
  expect(pending.turns.some(({ phase }) => phase === 'triple')).toBe(false);

  await expect(runScripted(arena, solving, { plan: { ...plan, mission: 'Something else.' } })).rejects.toMatchObject({
    code: 'DIFFERENT_PLAN',
  });

  const { run, turns } = startScripted(
    arena,
    (turn) => {
      if (turn.round === 'advise') {
        expect(refsOf(arena)).toEqual(['refs/heads/campaign/sums', 'refs/heads/main']);
        run.authorize(['tag']);
      }
      return solving(turn);
    },
    { allow: ['commit'] },
  );
  expect((await run.result).status).toBe('complete');
  expect(turns.some(({ phase }) => phase === 'double')).toBe(false);
  expect(git(remote, 'for-each-ref')).toBe('');

  expect((await runScripted(arena, solving, { allow: ['push'] })).status).toBe('complete');
  expect(git(remote, 'for-each-ref', '--format=%(refname)').split('\n')).toEqual([
    'refs/heads/campaign/sums',
    'refs/tags/GOLD/sums',
  ]);
});

test("the advisors' finding is repaired in a new commit with a new tag, and the phase's tag stays", async () => {
  const arena = createArena();
  const finding = {
    title: 'No header',
    detail: '',
    path: 'src/double.sh',
    line: 1,
    reproducer: 'grep -q mended src/double.sh',
  };
  const script = (turn) => {
    if (turn.round === 'advise') return { answer: { findings: [finding] } };
    return turn.round === 'repair' ? { files: solution('double', 'mended') } : solving(turn);
  };

  const { status, turns } = await runScripted(arena, script, {
    plan: planOf(undefined, { finalGate: 'sh test/check.sh double' }),
    commander: 'fable',
  });

  expect(status).toBe('complete');
  expect(arena.show('src/double.sh', 'GOLD/double')).not.toContain('mended');
  expect(arena.show('src/double.sh', 'GOLD/sums')).toContain('mended');
  expect(git(arena.repo, 'rev-parse', 'GOLD/sums~')).toBe(git(arena.repo, 'rev-parse', 'GOLD/double'));
  const judges = turns.filter(({ role }) => role === 'judge').map(({ question, model }) => `${question} ${model}`);
  expect(judges).toEqual(['brief opus', 'rulings fable']);
});

test('a final gate that stays red is never called complete', async () => {
  const arena = createArena();
  const plan = planOf(undefined, { finalGate: 'sh test/check.sh triple', limits: { repairs: 1 } });
  const script = (turn) => (turn.round === 'repair' ? { files: solution('double', 'no help') } : solving(turn));

  const { status, turns } = await runScripted(arena, script, { plan });

  expect(status).toBe('not-achieved');
  expect(turns.filter(({ round }) => round === 'repair')).toHaveLength(10);
  expect(turns.find(({ round }) => round === 'repair').prompt).toContain('triple of 1 gave 0');
  expect(refsOf(arena)).not.toContain('refs/tags/GOLD/sums');
});

test('a phase that an earlier one has already met goes only to the advisors, and is pushed with the rest', async () => {
  const arena = createArena();
  const plan = planOf([phaseOf('double', ['direct'], { owns: ['src'] }), phaseOf('triple')]);
  const both = ({ round }) =>
    round === 'generate' ? { files: { ...solution('double'), ...solution('triple') } } : undefined;

  const remote = addRemote(arena);

  const { status, turns } = await runScripted(arena, both, { plan, allow: ['commit', 'tag', 'push'] });

  expect(status).toBe('complete');
  expect(turns.filter(({ phase }) => phase === 'triple').map(({ round }) => round)).toEqual(['advise', 'advise']);
  expect(refsOf({ repo: remote })).toContain('refs/tags/GOLD/triple');
});

test.each([
  [
    'a red gate',
    planOf(undefined, { gate: 'sh test/check.sh double' }),
    'RED_BASELINE',
    /double of 1 gave 0[\s\S]*--setup[\s\S]*--final-gate/,
  ],
  [
    'a failing setup',
    planOf(undefined, { setup: 'echo no network; exit 1' }),
    'RED_BASELINE',
    /setup command failed[\s\S]*no network/,
  ],
  ['fitness that is already green', planOf([phaseOf('double'), phaseOf('keep')]), 'BAD_PLAN', /"keep".*crown anything/],
  [
    'fitness that cannot run',
    planOf([phaseOf('double', ['direct'], { fitness: 'no-such-runner' })]),
    'BAD_PLAN',
    /not found/,
  ],
  [
    'a later fitness that cannot run',
    planOf([phaseOf('double'), phaseOf('triple', ['direct'], { fitness: 'no-such-runner' })]),
    'BAD_PLAN',
    /"triple".*not found/,
  ],
  [
    'a final gate that cannot run',
    planOf(undefined, { finalGate: 'no-such-runner' }),
    'BAD_PLAN',
    /final gate.*not found/,
  ],
  [
    "an earlier phase's fitness",
    planOf([phaseOf('double'), phaseOf('triple', ['direct'], { fitness: 'sh test/check.sh double' })]),
    'BAD_PLAN',
    /is that of "double"/,
  ],
  [
    'a harness for a refactor',
    planOf([phaseOf('double', ['direct'], { refactor: true, harness: ['test/new.sh'] })]),
    'BAD_PLAN',
    /Remove one/,
  ],
  ['a total that cannot be reached', planOf([phaseOf('double', ['direct'], { expect: 2 })]), 'BAD_PLAN', /"expect"/],
])('%s is refused before any call, even a probe', async (_, plan, code, message) => {
  const arena = createArena();
  const calls = [];
  const refusal = runScripted(arena, (turn) => void calls.push(turn), { plan });
  await expect(refusal).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
  expect(calls).toEqual([]);
});

test('after a refusal, the same folder takes the mended repository', async () => {
  const arena = createArena({ 'src/keep.sh': 'echo 0\n' });
  await expect(runScripted(arena, solving, { plan: planOf() })).rejects.toMatchObject({ code: 'RED_BASELINE' });
  writeFileSync(join(arena.repo, 'src/keep.sh'), 'echo $1\n');
  git(arena.repo, 'commit', '-qam', 'Mend the gate');
  expect((await runScripted(arena, solving, { plan: planOf() })).status).toBe('complete');
});

test('a folder that is no repository, or a state folder inside the checkout, is refused and nothing is made', async () => {
  const { root, repo, state } = createArena();
  await expect(runScripted({ repo: root, state }, solving, { plan: planOf() })).rejects.toMatchObject({
    code: 'BAD_REPOSITORY',
  });
  await expect(runScripted({ repo, state: join(repo, 'state') }, solving, { plan: planOf() })).rejects.toMatchObject({
    code: 'BAD_INPUT',
  });
  expect([existsSync(state), existsSync(join(repo, 'state'))]).toEqual([false, false]);
});

test.each([
  ['at the end of a campaign', false],
  ['that is allowed after the campaign was complete', true],
])('stopping ends a push %s, and resuming pushes', async (_, isLate) => {
  const arena = createArena();
  const remote = addRemote(arena);
  const [began, go] = ['began', 'go'].map((name) => join(arena.root, name));
  const hook = `#!/bin/sh\ntouch '${began}'\nwhile [ -e '${began}' ] && [ ! -e '${go}' ]; do sleep 0.05; done\n`;
  writeFileSync(join(remote, 'hooks/pre-receive'), hook, { mode: 0o755 });
  if (isLate) await runScripted(arena, solving, { plan: planOf() });
  const { run } = startScripted(arena, solving, { plan: planOf(), allow: ['commit', 'push'] });
  await until(() => existsSync(began));

  expect(await run.stop()).toMatchObject({ status: 'stopped', nextStep: 'resume' });
  writeFileSync(go, '');

  expect(git(remote, 'for-each-ref')).toBe('');
  expect((await runScripted(arena, solving, { allow: [] })).status).toBe('complete');
  expect(refsOf({ repo: remote })).toContain('refs/heads/campaign/sums');
});
