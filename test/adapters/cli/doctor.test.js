import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkGit, checkSandbox } from '../../../adapters/doctor/machine-checks.ts';
import { createArena, loggedCalls, runCommand } from '../../support/campaigns.js';
import { scratchFolder } from '../../support/scratch.js';

test('a healthy machine costs one probe of each backend', async () => {
  const arena = createArena();
  const { code, stdout } = await runCommand(arena, ['doctor', '--no-sandbox']);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/ok +units[\s\S]*ok +judges[\s\S]*Ready/)]);
  expect(
    loggedCalls(arena)
      .map(({ ask, model }) => `${ask} ${model}`)
      .toSorted(),
  ).toEqual(['probe gpt-5.6-sol', 'probe opus']);
});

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
