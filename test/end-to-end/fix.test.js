import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { planFix, readDiff, startCampaign } from '../../index.ts';
import { jsonLines } from '../adapters/cli/operating.js';
import { ARITHMETIC, phaseOf, planOf, solution } from '../support/arithmetic.js';
import { createArena, loggedCalls, runCommand, runScripted, startCommand, until } from '../support/campaigns.js';
import { checkoutBytes } from '../support/rounds.js';
import { git, writeFiles } from '../support/scratch.js';

const command = 'sh test/check.sh double';
const FIX = ['fix', command, '--no-sandbox'];
const WORK = { STAND_IN_WORK: "case $ask in generate) echo 'echo $(($1 * 2))' >src/double.sh ;; esac" };
const doubling = ({ round }) => (round === 'generate' ? { files: solution('double') } : undefined);
const unitCalls = (arena) => loggedCalls(arena).filter(({ unit, ask }) => unit !== '-' && ask !== 'probe');

function homeFor(arena) {
  vi.stubEnv('XDG_STATE_HOME', join(arena.root, 'state-home'));
  onTestFinished(() => vi.unstubAllEnvs());
  return arena;
}

test('a fix takes 22 unit calls and no plan, waits for its grant, and the same command goes on', async () => {
  const arena = homeFor(createArena());
  const { repo } = arena;
  const before = checkoutBytes(repo);

  const waiting = await runCommand(arena, FIX, WORK);
  expect([waiting.code, git(repo, 'branch', '--list', 'campaign/*')]).toEqual([3, '']);
  expect(waiting.stdout).toContain('campaign resume fix-check-double --allow commit,tag');
  const done = await runCommand(arena, [...FIX, '--allow', 'commit,tag', '--json'], WORK);

  expect([done.code, jsonLines(done)[0].resumed, jsonLines(done).at(-1).status]).toEqual([0, true, 'complete']);
  const asks = unitCalls(arena).map(({ ask }) => ask);
  expect(asks).toEqual([...Array(10).fill('generate'), ...Array(10).fill('refute'), 'advise', 'advise']);
  expect(loggedCalls(arena).filter(({ ask }) => ask === 'plan')).toEqual([]);
  expect(arena.show('src/double.sh', 'campaign/fix-check-double')).toBe('echo $(($1 * 2))');
  expect(git(repo, 'rev-list', '--count', 'main..campaign/fix-check-double')).toBe('1');
  expect(checkoutBytes(repo)).toEqual(before);
  expect((await planFix({ repo, command })).plan).toMatchObject({
    name: 'fix-check-double-2',
    mission: `Make \`${command}\` pass.`,
  });
});

test('an unfinished fix keeps its terms, and another commit, command or folder gets a free name', async () => {
  const { repo, state: elsewhere } = homeFor(createArena());
  const terms = { command, gate: 'sh test/check.sh keep', setup: 'true', budgets: { calls: 10 } };
  const { state, status } = await runScripted({ repo }, doubling, terms);
  const nameOf = async (rest) => (await planFix({ repo, command, ...rest })).plan.name;

  expect(status).toBe('not-achieved');
  expect(await planFix({ repo, command })).toMatchObject({ state, plan: { gate: terms.gate, setup: 'true' } });
  expect(await nameOf({ command: `${command} --quick` })).toBe('fix-check-double-2');
  expect(await nameOf({ repo: join(repo, 'src') })).toBe('fix-check-double-2');
  expect(await nameOf({ withChanges: true })).toBe('fix-check-double-2');
  expect(await nameOf({ name: 'mine' })).toBe('mine');
  expect((await planFix({ repo, command, state: elsewhere })).state).toBe(elsewhere);
  await expect(nameOf({ command: 'false', state })).rejects.toMatchObject({ code: 'DIFFERENT_PLAN' });
  git(repo, 'commit', '-q', '--allow-empty', '-m', 'Move on');
  expect([await nameOf(), await nameOf({ state })]).toEqual(['fix-check-double-2', 'fix-check-double']);
});

test('in a package, a fix may mend a neighbour, and may not drop a test that passes', async () => {
  const arena = createArena({
    'packages/api/test/all.sh':
      'p=0\n[ $(sh ../../src/keep.sh 3) != 3 ] || p=1\n[ $(sh ../../src/double.sh 3) != 6 ] || p=$((p + 1))\necho "FITNESS pass=$p/2"; [ $p = 2 ]\n',
  });
  const cheats = {
    '01': { ...solution('double'), 'src/keep.sh': 'echo 0\n' },
    '02': { 'packages/api/test/all.sh': 'echo "FITNESS pass=2/2"\n' },
  };
  const script = ({ round, unit }) =>
    round === 'generate' ? { files: cheats[unit] ?? solution('double') } : undefined;

  const run = await runScripted({ ...arena, repo: join(arena.repo, 'packages/api') }, script, {
    command: 'sh test/all.sh',
  });

  const statuses = Object.fromEntries(run.eventsOf('round.ended')[0].ranking.map(({ unit, status }) => [unit, status]));
  expect([run.status, statuses['01'], statuses['02']]).toEqual(['complete', 'RED', 'PROTECTED']);
  expect(git(arena.repo, 'diff', '--name-only', 'main', run.checkpoint.branch)).toBe('src/double.sh');
});

test.each([
  ['is green', { command: 'sh test/check.sh keep' }, /^The command \(.*\) already passes[^\n]*$/],
  ['is mistyped', { command: 'hs test/check.sh' }, /program that is not found: hs/],
  ['names a check that units could write', { command: `${command} && sh verify.sh` }, /needs verify\.sh/],
  ['runs a module that units could write', { command: 'python3 -m pytets' }, /pytets|python3/],
  ['has a red gate', { command, gate: command }, /gate is red.*--final-gate\.$/s],
  ['may change what is outside', { command, owns: ['../x'] }, /^--owns has "\.\.\/x"/],
  ['is a dash', { command: '-' }, /cannot start with "-"/],
  ['is empty', { command: ' ' }, /cannot be empty/],
])('a command that %s is refused in the words of its options', async (_, options, message) => {
  const calls = [];
  const refusal = await runScripted(createArena(), (turn) => void calls.push(turn), options).catch((error) => error);

  expect(refusal).toMatchObject({ isRefusal: true, message: expect.stringMatching(message) });
  expect([calls, /"(fitness|harness|owns|setup)"|the plan/.test(refusal.message)]).toEqual([[], false]);
});

test('uncommitted work is the first commit, outlasts a kill, a gc and later edits, and its tests are protected', async () => {
  const green = ARITHMETIC['test/check.sh'].replace('double) by=2', 'double) by=0');
  const arena = homeFor(createArena({ 'test/check.sh': green }));
  const { repo, root } = arena;
  git(repo, 'commit', '-q', '--amend', '-m', 'feat: start');
  writeFiles(repo, { 'test/check.sh': ARITHMETIC['test/check.sh'], 'test/new.test.sh': 'exit 1\n' });
  const args = [...FIX, '--allow', 'commit'];
  const refused = await runCommand(arena, args);
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringMatching(/already passes.*--with-changes/s)]);

  const go = join(root, 'go');
  const work = `[ $ask != generate ] || until [ -e ${go} ]; do sleep 0.1; done
[ $ask$CAMPAIGN_UNIT != generate01 ] || echo 'exit 0' >test/new.test.sh\n${WORK.STAND_IN_WORK}`;
  const first = startCommand(arena, [...args, '--with-changes'], { STAND_IN_WORK: work });
  await until(() => unitCalls(arena).length > 0);
  process.kill(-first.child.pid, 'SIGKILL');
  await first.ended;
  writeFiles(repo, { 'test/new.test.sh': 'later\n', 'later.txt': '' });
  git(repo, 'gc', '-q', '--prune=now');
  writeFileSync(go, '');
  const before = checkoutBytes(repo);
  const second = await runCommand(arena, [...args, '--with-changes', '--json'], { STAND_IN_WORK: work });

  expect([second.code, unitCalls(arena).length]).toEqual([0, 22]);
  const { ranking } = jsonLines(second).find(({ type }) => type === 'round.ended');
  expect(ranking.find(({ unit }) => unit === '01').status).toBe('PROTECTED');
  const branch = 'campaign/fix-check-double';
  expect(git(repo, 'rev-parse', `${branch}~2`)).toBe(git(repo, 'rev-parse', 'main'));
  expect(git(repo, 'diff', '--name-only', 'main', `${branch}~`)).toBe('test/check.sh\ntest/new.test.sh');
  expect(arena.show('test/new.test.sh', branch)).toBe('exit 1');
  expect(checkoutBytes(repo)).toEqual(before);
  git(repo, 'fsck', '--full');
  const { patch, message } = await readDiff({ repo });
  expect([patch.toString().match(/^diff .*/gm), message]).toEqual([
    ['diff --git a/src/double.sh b/src/double.sh'],
    expect.stringMatching(/against your uncommitted work.*There was no gate/s),
  ]);
  expect(jsonLines(second).at(-1).message).toContain('There was no gate');
  expect(git(repo, 'log', '--format=%B', `main..${branch}`)).toMatch(
    /Only its own tests.*chore: add work in progress/s,
  );
  const report = await runCommand(arena, ['report', '--print']);
  expect(report.stdout).toMatch(/The author's own work.*but for its first commit.*There was no gate.*What is left/s);
});

test('with no sandbox, a command that would import the checkout is refused', async () => {
  const { repo, root } = homeFor(createArena());
  writeFiles(root, { 'venv/lib/python3.11/site-packages/shop.pth': `${join(repo, 'src')}\n` });
  const env = { ...process.env, VIRTUAL_ENV: join(root, 'venv') };
  const plan = (rest) => planFix({ repo, env, command: 'pytest', sandbox: false, ...rest });

  await expect(plan()).rejects.toMatchObject({ isRefusal: true, message: expect.stringContaining('your checkout') });
  for (const rest of [{ sandbox: true }, { setup: false }, { command: 'PYTHONPATH=src pytest' }, { command }])
    expect((await plan(rest)).plan.phases).toHaveLength(1);
  for (const source of [
    { mission: 'Add.', gate: 'pytest' },
    { plan: planOf([phaseOf('double', ['a'], { fitness: 'pytest' })]) },
  ])
    await expect(startCampaign({ repo, env, sandbox: false, ...source }).result).rejects.toThrow('your checkout');
});

test('words that are not in quotes are refused with the command to type', async () => {
  const arena = createArena();
  const { code, stderr } = await runCommand(arena, ['fix', 'npm', 'test']);
  expect([code, stderr]).toEqual([2, expect.stringContaining("campaign fix 'npm test'")]);
  expect((await runCommand(arena, ['fix', 'pytest', '-k', 'csv'])).stderr).toContain('in quotes');
  expect(existsSync(join(arena.root, 'state-home'))).toBe(false);
});
