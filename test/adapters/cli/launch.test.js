import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { COMMANDS } from '../../../adapters/cli/usage.ts';
import { readPlanFile } from '../../../index.ts';
import { createArena, loggedCalls, runArguments, runCommand, standIn, until } from '../../support/campaigns.js';
import { git } from '../../support/scratch.js';
import { deriving, installCommand, jsonLines, MISSION, statusOf } from './operating.js';

const hasScript = spawnSync('script', ['--version']).status === 0;
const asks = (arena) =>
  loggedCalls(arena)
    .map(({ ask }) => ask)
    .filter((ask) => ask !== 'probe');
const environment = (arena, rest) => ({
  ...process.env,
  PATH: installCommand(arena),
  XDG_STATE_HOME: join(arena.root, 'state-home'),
  CLAUDEX: standIn,
  CLAUDE: standIn,
  ...rest,
});

test('a derived plan waits for a yes, and each ending names the command that really comes next', async () => {
  const arena = createArena();
  const state = join(arena.root, "it's a state");
  const follow = ({ stdout }) =>
    spawnSync(
      'sh',
      ['-c', /^Next: +(.*)/m.exec(stdout)[1].replace(' --allow commit,tag', stdout.includes('Worst') ? '' : '$&')],
      {
        cwd: arena.root,
        env: environment(arena, deriving()),
        encoding: 'utf8',
      },
    );
  const waiting = await runCommand(arena, ['run', ...MISSION, '--state', state], deriving());
  expect(waiting).toMatchObject({ code: 3, stderr: '' });
  expect(waiting.stdout).toMatch(/\$ sh test\/check.sh double\nWorst case: [\d,]+ unit calls, \d+ hours, .*B of disk/);
  expect(readPlanFile(join(state, 'plan.yaml')).name).toBe('sums');
  expect(asks(arena)).toEqual(['plan']);

  const pending = follow(waiting);
  expect(pending.status).toBe(3);
  expect(pending.stdout).toMatch(/sandbox off[\s\S]*generate: 10 of 10 green[\s\S]*selected, pending checkpoint/);

  const complete = follow(pending);
  expect(complete).toMatchObject({ status: 0, stderr: '' });
  const commit = git(arena.repo, 'rev-parse', 'GOLD/double^{commit}').slice(0, 10);
  expect(complete.stdout).toContain(`Checkpoint double: ${commit} on campaign/sums, tagged GOLD/double, pass=3/3`);
  expect(complete.stdout).toContain(`Spent:    22 unit calls`);
  expect(complete.stdout).not.toContain('\x1b');

  const again = await runCommand(arena, ['plan', ...MISSION, '--state', state], deriving());
  expect(again).toMatchObject({ code: 2, stderr: expect.stringContaining('has already begun') });
});

test('plan overwrites nothing, and once its file is edited no yes runs the unedited plan', async () => {
  const arena = createArena();
  const out = join(arena.root, 'mine.yaml');
  const plan = (...flags) => runCommand(arena, ['plan', ...MISSION, '--out', out, '--json', ...flags], deriving());
  writeFileSync(out, 'mine');
  expect(await plan()).toMatchObject({ code: 2, stderr: expect.stringContaining('already exists') });
  expect([readFileSync(out, 'utf8'), loggedCalls(arena)]).toEqual(['mine', []]);

  const planned = await plan('--force');
  expect(planned.code).toBe(0);
  expect(jsonLines(planned).at(-1)).toMatchObject({
    type: 'campaign.ended',
    status: 'awaiting-approval',
    planFile: out,
  });

  expect(jsonLines(await runCommand(arena, ['resume', '--json'])).at(-1).planFile).toBe(out);

  writeFileSync(
    out,
    readFileSync(out, 'utf8').replace('name: sums', 'name: edited').replace('limits:', '$&\n  calls: 1'),
  );
  let refusal;
  for (const args of [
    ['resume', 'sums'],
    ['run', ...MISSION],
  ]) {
    refusal = await runCommand(arena, [...args, '--yes'], deriving());
    expect(refusal).toMatchObject({ code: 2, stderr: expect.stringContaining(`You edited ${out}`) });
  }
  expect(asks(arena)).toEqual(['plan']);

  const command = /your version: (.*)/.exec(refusal.stderr)[1];
  const edited = spawnSync('sh', ['-c', command], { cwd: arena.repo, env: environment(arena), encoding: 'utf8' });
  expect(edited).toMatchObject({ status: 1, stdout: expect.stringContaining('campaign resume edited --calls') });
});

test.skipIf(!hasScript)(
  'a terminal is asked for the grants and for a yes, and Ctrl-C leaves it resumable',
  async () => {
    const arena = createArena();
    const env = environment(arena, { ...deriving('[ $ask != generate ] || sleep 600'), TERM: 'xterm', NO_COLOR: '1' });
    const command = 'exec campaign run Multiply. --gate true --no-sandbox';
    const terminal = spawn('script', ['-qec', command, '/dev/null'], {
      cwd: arena.repo,
      env: { ...env, FORCE_COLOR: undefined },
    });
    onTestFinished(() => terminal.kill());
    const closed = once(terminal, 'close');
    let screen = '';
    terminal.stdout.setEncoding('utf8').on('data', (text) => (screen += text));
    for (const [sight, keys] of [
      ['Commit each', 'y\n'],
      ['Tag each', '\n'],
      ['Push that', 'no\n'],
      ['Run this plan?', 'yes\n'],
      ['5/12 generate  ●●●● ●●●●●●', '\x03'],
    ]) {
      await until(() => screen.includes(sight) || terminal.exitCode !== null);
      expect(screen).toContain(sight);
      terminal.stdin.write(keys);
    }
    expect((await closed)[0]).toBe(3);
    expect(screen).toContain('Next:     campaign resume sums');
    expect(screen).not.toMatch(/\[\d+m/);
    expect(await statusOf(arena)).toMatchObject({ status: 'stopped', grants: ['commit'], calls: 10 });
  },
);

test.each([
  [['run'], /Give a mission with --gate, or --plan/],
  [['run', 'docs/mission.md', '--gate', 'true'], /mission file docs\/mission.md does not exist/],
  [['run', '--plan', 'nope.yaml'], /plan file nope.yaml does not exist/],
  [['run', 'Multiply.', '--allow', 'comit'], /commit, tag and push/],
  [['resume', 'nope'], /no campaign named "nope"/],
])('%j is refused once on stderr, and --json still ends with campaign.ended', async (args, cause) => {
  const arena = createArena();
  const ended = await runCommand(arena, [...args, '--json']);
  expect(ended.code).toBe(2);
  expect(ended.stderr.match(new RegExp(cause, 'g'))).toHaveLength(1);
  expect(jsonLines(ended)).toMatchObject([
    { type: 'campaign.ended', status: 'refused', message: expect.stringMatching(cause), time: expect.any(Number) },
  ]);
  expect(existsSync(join(arena.root, 'state-home'))).toBe(false);
});

test('a mission file is read as people save it', async () => {
  const arena = createArena();
  writeFileSync(join(arena.root, 'mission.md'), '\ufeffMultiply.\r\nAt the café.\r\n');
  const planned = await runCommand(arena, ['plan', '../mission.md', ...MISSION.slice(1), '--json'], deriving());
  expect(readPlanFile(jsonLines(planned).at(-1).planFile).mission).toBe('Multiply.\nAt the café.');
});

test('a dead backend exits 4, and says so once', async () => {
  const arena = createArena();
  const { code, stdout, stderr } = await runCommand(arena, runArguments(arena), { CLAUDEX: '/bin/false' });
  expect(code).toBe(4);
  expect(stderr).toMatch(/does not answer[\s\S]*Next: +campaign doctor\n +campaign resume --state /);
  expect(stdout).not.toContain('does not answer');
});

test('every command has help with an example', async () => {
  const arena = createArena();
  const helpOf = async (name) =>
    expect((await runCommand(arena, [name, '--help'])).stdout).toMatch(new RegExp(`Example:\n.*campaign ${name}`));
  await Promise.all(Object.keys(COMMANDS).map(helpOf));
  expect((await runCommand(arena, ['help', 'clean'])).stdout).toContain('--purge');
});

test('a round that is refused before it starts still ends its JSON with campaign.ended', async () => {
  const refused = await runCommand(createArena(), ['round', '--json'], { PROMPT_FILE: '', FITNESS_CMD: '', WORK: '' });
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('PROMPT_FILE, FITNESS_CMD and WORK') });
  expect(jsonLines(refused)).toMatchObject([{ type: 'campaign.ended', status: 'refused', code: 'BAD_INPUT' }]);
});

test('the command for an edited plan keeps the budgets and choices that the campaign remembers', async () => {
  const arena = createArena();
  const choices = ['--commander', 'fable', '--calls', '200'];
  await runCommand(arena, ['plan', ...MISSION, '--state', arena.state, ...choices], deriving());
  writeFileSync(join(arena.state, 'plan.yaml'), 'edited');
  const refused = await runCommand(arena, ['resume', '--state', arena.state, '--yes', '--tokens', '9000'], deriving());
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining(`${choices.join(' ')} --tokens 9000`) });
});
