import { execFile, execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { crateManifest, serveCrates } from '../../support/registries.js';
import { hasSandbox } from '../../support/sandbox.js';
import { projectRoot, writeFiles } from '../../support/scratch.js';
import { scratchSandbox } from './harness.js';

const works = (program, ...args) => spawnSync(program, args).status === 0;
const pnpmPackage = join(projectRoot, 'node_modules/pnpm');
const succeeded = (text) => ({ exitCode: 0, stdout: expect.stringContaining(text) });

function nodeProject(environment, manifest) {
  const scripts = { test: 'node -p "require(\'answer\')"' };
  const files = {
    'package/package.json': '{"name":"answer","version":"1.0.0"}',
    'package/index.js': 'module.exports = "forty-two"',
    'state/mine/package.json': JSON.stringify({ scripts, dependencies: { answer: 'file:answer.tgz' }, ...manifest }),
  };
  const sandbox = scratchSandbox(files, (root) => ({ npm_config_update_notifier: 'false', ...environment?.(root) }));
  execFileSync('tar', ['czf', join(sandbox.workspace, 'answer.tgz'), 'package'], { cwd: sandbox.root });
  return sandbox;
}

describe.skipIf(!hasSandbox)('in the sandbox', () => {
  test('npm installs and tests, and leaves the home folder as it was', async () => {
    const { run, home } = nodeProject();
    expect(await run('npm install --offline --no-audit && npm test')).toMatchObject(succeeded('forty-two'));
    expect(readdirSync(home)).toEqual([]);
  });

  test('pnpm installs in one job and tests in the next, with no store in the workspace', async () => {
    const { run, root, home, workspace } = nodeProject((root) => ({ PATH: `${root}/bin:${process.env.PATH}` }));
    mkdirSync(join(root, 'bin'));
    symlinkSync(join(pnpmPackage, 'bin/pnpm.cjs'), join(root, 'bin/pnpm'));
    expect(await run(['pnpm', 'install', '--offline'])).toMatchObject({ exitCode: 0 });
    expect(await run(['pnpm', 'test'])).toMatchObject(succeeded('forty-two'));
    expect([readdirSync(home), existsSync(join(workspace, '.pnpm-store'))]).toEqual([[], false]);
  });

  test("an npm project is not given pnpm's setting, of which npm warns at every command", async () => {
    const { run, root, workspace } = nodeProject((root) => ({ PATH: `${root}/bin:${process.env.PATH}` }));
    writeFiles(workspace, { 'package-lock.json': '{}' });
    mkdirSync(join(root, 'bin'), { recursive: true });
    symlinkSync(join(pnpmPackage, 'bin/pnpm.cjs'), join(root, 'bin/pnpm'));
    expect(await run('command -v pnpm >/dev/null && echo "store:$npm_config_store_dir:"')).toMatchObject(
      succeeded('store::'),
    );
  });

  test.skipIf(!works('corepack', '--version'))('corepack uses a version that it already has', async () => {
    const { version, bin } = JSON.parse(readFileSync(join(pnpmPackage, 'package.json'), 'utf8'));
    const { run, home } = nodeProject(() => ({ COREPACK_ENABLE_NETWORK: '0' }), { packageManager: `pnpm@${version}` });
    const installed = join(home, '.cache/node/corepack/v1/pnpm', version);
    writeFiles(installed, {
      '.corepack': JSON.stringify({ locator: { name: 'pnpm', reference: version }, bin, hash: 'sha512.0' }),
      [bin.pnpm]: 'console.log("the cached pnpm")',
    });
    cpSync(join(pnpmPackage, 'package.json'), join(installed, 'package.json'));
    expect(await run('corepack pnpm --version')).toMatchObject(succeeded('the cached pnpm'));
  });

  test('a cache that was listed as writable is the real one', async () => {
    const { run, home, workspace } = scratchSandbox({ 'home/.npm/a': '' });
    await run('touch "$(npm config get cache)/b"', { writable: [workspace, join(home, '.npm')] });
    expect(existsSync(join(home, '.npm/b'))).toBe(true);
  });

  test.skipIf(!works('cargo', '--version'))('cargo builds from crates that it has, and fetches others', async () => {
    const toolchain = { RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup') };
    const { run, home, workspace } = scratchSandbox({ 'state/mine/src/lib.rs': 'pub use old::*;' }, () => toolchain);
    const registry = (await serveCrates(['old', 'fresh'])).address;
    const manifest = `${crateManifest('app')}[dependencies]\nold = "1"\n`;
    writeFiles(home, { '.cargo/config.toml': `[source]\ncrates-io.replace-with = "a"\na.registry = "${registry}"` });
    writeFiles(workspace, { 'Cargo.toml': manifest });
    await promisify(execFile)('cargo', ['fetch'], {
      cwd: workspace,
      env: { PATH: process.env.PATH, HOME: home, ...toolchain },
    });
    const before = readdirSync(home, { recursive: true });

    expect(await run('cargo check')).toMatchObject({ exitCode: 0 });
    writeFiles(workspace, { 'Cargo.toml': `${manifest}fresh = "1"\n` });
    const { exitCode, stderr } = await run('cargo check', { purpose: 'unit' });
    expect([exitCode, stderr]).toEqual([0, expect.stringContaining('Checking fresh')]);
    expect(stderr).not.toMatch(/(Checking|Downloaded) old/);
    expect(readdirSync(home, { recursive: true })).toEqual(before);
  });

  test.skipIf(!works('/usr/bin/python3', '-c', 'import pytest'))(
    'pytest runs, with its temporary folders',
    async () => {
      const { run } = scratchSandbox({
        'state/mine/test_a.py': 'def test_a(tmp_path): (tmp_path / "a").write_text("a")',
      });
      expect(await run('/usr/bin/python3 -m pytest')).toMatchObject(succeeded('1 passed'));
    },
  );
});
