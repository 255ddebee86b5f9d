import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { checkGit, checkSandbox } from '../../../adapters/doctor/machine-checks.ts';
import { createArena, loggedCalls, runCommand } from '../../support/campaigns.js';
import { hasSandbox } from '../../support/sandbox.js';
import { scratchFolder } from '../../support/scratch.js';

test('a healthy machine costs a probe and a structured answer of each backend', async () => {
  const arena = createArena();
  const { code, stdout } = await runCommand(arena, ['doctor', '--no-sandbox']);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/ok +units[\s\S]*ok +judges[\s\S]*Ready/)]);
  expect(
    loggedCalls(arena)
      .map(({ ask, model }) => `${ask} ${model}`)
      .toSorted(),
  ).toEqual(['probe gpt-5.6-sol', 'probe gpt-5.6-sol', 'probe opus', 'probe opus']);
});

test('a program that answers a probe and gives no JSON is not ready', async () => {
  const env = { STAND_IN_PROBES: '1', STAND_IN_WORK: '[ $model = opus ] || answer=null' };
  const { code, stdout } = await runCommand(createArena(), ['doctor', '--no-sandbox'], env);
  expect([code, stdout]).toEqual([4, expect.stringMatching(/broken +units .*no structured answer[\s\S]*ok +judges/)]);
});

test('a usage limit that keeps the structured answer from being checked is not called ready', async () => {
  const limited = '{"type":"result","is_error":true,"api_error_status":429,"result":"Usage limit reached"}';
  const env = { STAND_IN_PROBES: '1', STAND_IN_WORK: `[ $model = opus ] || { echo '${limited}'; exit 1; }` };
  const { code, stdout } = await runCommand(createArena(), ['doctor', '--no-sandbox'], env);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/warning +units .*usage limit.*\n\nNot fully checked/s)]);
});

test('with --models, it checks each seated model and no other program', async () => {
  const arena = createArena();
  const args = ['doctor', '--no-sandbox', '--models', 'claude'];
  const { code, stdout } = await runCommand(arena, args, { CLAUDEX: '/no/claudex' });
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(
      /Not the standard fleet.*\n.*units +opus.*\n.*units +sonnet.*\n.*judges +opus[\s\S]*--models claude/,
    ),
  ]);
});

test.skipIf(!hasSandbox)('in the sandbox, each seat is let through to the address of its own model', async () => {
  const arena = createArena();
  const ports = await Promise.all([0, 1, 2].map(() => listeningPort()));
  const [lead, breadth, judges] = ports.map((port) => `at-${port}`);
  writeFileSync(join(arena.root, 'models.json'), JSON.stringify({ program: 'claude', lead, breadth, judges }));
  const work = 'bash -c "exec 3<>/dev/tcp/127.0.0.1/${model#at-} && read -r line <&3" || exit 1';
  const args = ['doctor', '--models', '../models.json', '--pass-env', 'STAND_IN_PROBES,STAND_IN_WORK'];
  const { code, stdout } = await runCommand(arena, args, { STAND_IN_PROBES: '1', STAND_IN_WORK: work });
  expect([code, stdout]).toEqual([0, expect.stringContaining('Ready')]);
});

async function listeningPort() {
  const server = createServer((socket) => socket.on('error', () => {}).end('Hello.\n')).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return server.address().port;
}

test('a missing and a failing backend are both named, each with how to mend it', async () => {
  const env = { CODEX: '/no/codex', STAND_IN_PROBES: '1', STAND_IN_WORK: 'echo Not logged in >&2; exit 1' };
  const { code, stdout } = await runCommand(
    createArena(),
    ['doctor', '--no-sandbox', '--units', 'codex', '--json'],
    env,
  );
  expect(code).toBe(4);
  expect(JSON.parse(stdout).checks.filter(({ health }) => health === 'broken')).toMatchObject([
    { name: 'units', fix: expect.stringContaining('set CODEX') },
    { name: 'judges', detail: expect.stringContaining('Not logged in'), fix: expect.stringContaining('login') },
  ]);
});

test('a missing or old Git and a missing bubblewrap name what to install', async () => {
  const env = { PATH: scratchFolder() };
  expect(await checkSandbox(true, env)).toMatchObject({ health: 'broken', fix: expect.stringContaining('bubblewrap') });
  expect(await checkGit(env)).toMatchObject({ health: 'broken', fix: expect.stringContaining('Git 2.36') });
  for (const [version, health] of [
    ['2.9.5', 'broken'],
    ['2.36.0', 'ok'],
    ['3.0.1', 'ok'],
  ]) {
    writeFileSync(join(env.PATH, 'git'), `#!/bin/sh\necho git version ${version}\n`, { mode: 0o755 });
    expect((await checkGit(env)).health).toBe(health);
  }
});
