import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { tryLock } from 'fs-native-extensions';
import { expect, onTestFinished, test } from 'vitest';
import { diskStore } from '../../../adapters/store/disk-store.ts';
import { createArena, runArguments, runCommand } from '../../support/campaigns.js';
import { projectRoot, scratchFolder, writeFiles } from '../../support/scratch.js';

// The file by which packages tell Alpine, and then look for a musl build.
const ALPINE = `const fs = require('node:fs');
  const { existsSync } = fs;
  fs.existsSync = (path) => path === '/etc/alpine-release' || existsSync(path);`;
const NO_ADDON = "process.dlopen = () => { throw new Error('Exec format error'); };";

function platform(preload) {
  const folder = scratchFolder();
  writeFiles(folder, { 'platform.cjs': preload });
  return { NODE_OPTIONS: `--require ${join(folder, 'platform.cjs')}` };
}

const runWithLibrary = (program, env) =>
  execa(process.execPath, ['--input-type=module', '-e', `import { diskStore } from 'coding-campaign'; ${program}`], {
    cwd: projectRoot,
    env,
    reject: false,
  });

test('on Alpine the library loads, and its lock holds until its process is killed', async () => {
  const state = scratchFolder();
  const holding = `diskStore.open(${JSON.stringify(state)}); console.log('held'); process.stdin.resume();`;
  const owner = runWithLibrary(holding, platform(ALPINE));
  onTestFinished(() => owner.kill());
  const first = new Promise((resolve) => owner.stdout.once('data', resolve));
  expect(String(await Promise.race([first, owner.then(({ stderr }) => stderr)]))).toBe('held\n');

  expect(() => diskStore.open(state)).toThrow(`in use by process ${owner.pid}`);
  owner.kill('SIGKILL');
  await owner;
  diskStore.open(state).close();
});

test('on Alpine the command runs a campaign', async () => {
  const arena = createArena();
  const { code, stderr } = await runCommand(arena, [...runArguments(arena), '--allow', 'commit'], platform(ALPINE));
  expect([code, stderr]).toEqual([0, '']);
});

test('with no addon the library and the command load, and only owning a folder is refused', async () => {
  const arena = createArena();
  const opening = `try { diskStore.open(${JSON.stringify(arena.state)}); } catch ({ code }) { console.log(code); }`;
  expect((await runWithLibrary(opening, platform(NO_ADDON))).stdout).toBe('INFRASTRUCTURE_FAILED');
  expect((await runCommand(arena, ['run', '--help'], platform(NO_ADDON))).code).toBe(0);
  expect(await runCommand(arena, runArguments(arena), platform(NO_ADDON))).toMatchObject({
    code: 4,
    stderr: expect.stringMatching(/cannot be locked on \w+-\w+.*Exec format error/),
  });
});

test("the lock and the package's own exclude each other", () => {
  const state = scratchFolder();
  const owned = diskStore.open(state);
  const descriptor = openSync(join(state, 'owner.lock'), 'r+');
  onTestFinished(() => closeSync(descriptor));
  expect(tryLock(descriptor)).toBe(false);
  owned.close();
  expect(tryLock(descriptor)).toBe(true);
  expect(() => diskStore.open(state)).toThrow(expect.objectContaining({ code: 'OWNED' }));
});
