import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, test, vi } from 'vitest';
import { git, projectRoot, scratchFolder, writeFiles } from '../../support/scratch.js';
import { openCampaign, read, scratchRepository } from '../git/fixture.js';

const FILES = { 'package.json': '{}\n', 'src.txt': 'base\n', 'held/test': 'secret\n' };
const hasMake = spawnSync('make', ['--version']).status === 0;
const until = (condition) => expect.poll(condition, { timeout: 60_000, interval: 10 }).toBe(true);
const isAlive = (pid) => /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', pid], { encoding: 'utf8' }).stdout.trim());

/** Each run of the command adds its pid to a file. */
async function withSetup(command, files = FILES) {
  const place = scratchRepository(files);
  vi.stubEnv('SCRATCH', place.folder);
  writeFiles(place.folder, { runs: '' });
  const setup = `echo $$ >> "$SCRATCH/runs"; ${command}`;
  const runs = () => read(place.folder, 'runs').split('\n').filter(Boolean);
  return { ...place, ...(await openCampaign(place, { setup })), setup, runs };
}

test('setup runs once, with no held-out test, and its output is never a change', async () => {
  const campaign = await withSetup('mkdir deps; ls > deps/seen; echo x > "odd [name]"; echo rewritten > package.json');
  const { lease, changed, amend, runs, vault, repo, base, setup } = campaign;
  const overlays = [await vault.importHoldout(join(repo, 'held'), base)];
  const tree = await amend({ 'src.txt': 'candidate\n', '.gitignore': '!deps\n' });
  const leases = await Promise.all([lease('a', { tree, overlays }), lease('b', { without: ['held'] })]);
  for (const { path } of leases) {
    expect([read(path, 'deps/seen'), read(path, 'package.json')]).toEqual(['deps\npackage.json\nsrc.txt\n', '{}\n']);
    writeFiles(path, { 'deps/seen': 'patched', 'deps/new': '' });
  }
  expect([await changed('a'), await changed('b'), git(leases[1].path, 'status', '--short')]).toEqual([[], [], '']);

  const { path } = await (await openCampaign(campaign, { setup })).lease('c', { input: tree, tree, without: ['held'] });
  expect(readdirSync(join(path, 'deps'))).toEqual(['seen']);
  expect(runs()).toHaveLength(1);
});

test("a changed manifest runs setup again, and what one candidate built reaches no other's lease", async () => {
  const { lease, amend, runs, state } = await withSetup('mkdir out; cp *.txt out');
  const built = async (tree) => read((await lease('k', tree && { tree })).path, 'out/src.txt');
  expect(await built(await amend({ 'src.txt': 'first\n' }))).toBe('base\n');
  expect(await built(await amend({ 'package.json': '{ }', 'src.txt': 'first\n' }))).toBe('first\n');
  expect(await built(await amend({ 'package.json': '{ }', 'src.txt': 'second\n' }))).toBe('second\n');
  expect(await built(await amend({ 'out/src.txt': 'tracked\n' }))).toBe('tracked\n');
  expect(await built()).toBe('base\n');
  expect(runs()).toHaveLength(3);
  expect(readdirSync(join(state, 'workspaces/outputs'))).toHaveLength(1);
});

test.each([
  ['copies the code', 'mkdir out; cp *.txt out', 3],
  ['installs a copy of it', 'mkdir .venv; cp *.txt .venv', 3],
  ['asks Git', 'mkdir out; git describe --always > out/version', 3],
  ['leaves a stamp', 'mkdir out; cp package.json out', 2],
  ['installs packages', 'npm install --offline --no-audit --no-fund --cache "$SCRATCH/npm"', 1],
])('a setup that %s runs again only for the candidates that could change its output', async (_does, command, count) => {
  const { lease, amend, runs } = await withSetup(command);
  const [edited, grown] = [await amend({ 'src.txt': 'candidate\n' }), await amend({ 'new.txt': 'new\n' })];
  await lease('k', { tree: edited, isCommitted: true });
  const { path } = await lease('k', { tree: edited, isCommitted: true, ownBuild: true });
  const built = ['out/src.txt', '.venv/src.txt'].filter((file) => existsSync(join(path, file)));
  expect(built.map((file) => read(path, file))).toEqual(command.includes('*.txt') ? ['candidate\n'] : []);
  await lease('k', { tree: grown, isCommitted: true, ownBuild: true });
  expect(runs()).toHaveLength(count);
});

test('what setup reads is seen in a slot whose files have been read before', async () => {
  const { lease, amend } = await withSetup('mkdir out; cp *.txt out');
  read((await lease('k')).path, 'src.txt');
  const input = await amend({ 'package.json': '{ }' });
  await lease('k', { input, tree: input });
  const tree = await amend({ 'package.json': '{ }', 'src.txt': 'candidate\n' });
  expect(read((await lease('k', { input, tree, isCommitted: true })).path, 'out/src.txt')).toBe('candidate\n');
});

test.each([
  ['a binary file', 'printf "%s\\0" "$PWD" > where'],
  ['a link', 'ln -s "$PWD/src.txt" where'],
])('output with its own path in %s is built once in each slot', async (_kind, command) => {
  const { lease, runs } = await withSetup(command);
  const [a, b] = await Promise.all([lease('a'), lease('b')]);
  const own = (path) => execFileSync('sh', ['-c', 'readlink where || cat where'], { cwd: path, encoding: 'utf8' });
  rmSync(join(b.path, 'where'));
  await lease('b');
  for (const { path } of [a, b]) expect(own(path)).toContain(path);
  expect(runs()).toHaveLength(2);
});

test('output with its own path in text alone is built once, and each slot finds its own path there', async () => {
  const { lease, runs, changed } = await withSetup(
    'mkdir bin; echo "echo $PWD" > bin/shim; chmod 555 bin/shim; touch -t 200101010000 bin/shim',
  );
  const first = await Promise.all([lease('a'), lease('b')]);
  for (const { path } of first) rmSync(join(path, 'bin/shim'));
  for (const { path } of [...(await Promise.all([lease('a'), lease('b')])), await lease('c')]) {
    const { mode, mtime } = statSync(join(path, 'bin/shim'));
    expect([read(path, 'bin/shim'), mode & 0o777, mtime.getFullYear()]).toEqual([`echo ${path}\n`, 0o555, 2001]);
  }
  expect([runs().length, await changed('c')]).toEqual([1, []]);
});

test("output that grep cannot search, as BusyBox's cannot, is built in each slot", async () => {
  const tools = scratchFolder();
  writeFileSync(join(tools, 'grep'), '#!/bin/sh\necho "grep: unrecognized option" >&2; exit 2\n', { mode: 0o755 });
  vi.stubEnv('PATH', `${tools}:${process.env.PATH}`);
  const { lease } = await withSetup('echo "$PWD" > where');
  for (const { path } of await Promise.all([lease('a'), lease('b')])) expect(read(path, 'where')).toBe(`${path}\n`);
});

test("an occupant cannot write through a package manager's hard links", async () => {
  const { folder, lease } = await withSetup('echo pure > "$SCRATCH/cached"; mkdir deps; ln "$SCRATCH/cached" deps/p');
  const { path } = await lease('k');
  expect(statSync(join(path, 'deps/p')).nlink).toBe(1);
  writeFileSync(join(path, 'deps/p'), 'patched');
  expect([read(folder, 'cached'), read((await lease('k')).path, 'deps/p')]).toEqual(['pure\n', 'pure\n']);
});

test("an npm workspace's links resolve inside the scored tree", async () => {
  const { lease, amend, runs } = await withSetup('npm install --offline --no-audit --no-fund --cache "$SCRATCH/npm"', {
    'package.json': '{"name": "root", "workspaces": ["packages/*"]}',
    'packages/lib/package.json': '{"name": "lib", "version": "1.0.0"}',
    'packages/lib/index.js': 'module.exports = "whole"',
  });
  const load = ({ path }) => execFileSync(process.execPath, ['-p', 'require("lib")'], { cwd: path, encoding: 'utf8' });
  const tree = await amend({ 'packages/lib/index.js': 'module.exports = "broken"' });
  expect([await lease('a'), await lease('b', { tree })].map(load)).toEqual(['whole\n', 'broken\n']);
  expect(runs()).toHaveLength(1);
});

test.skipIf(!hasMake)("make rebuilds from a candidate's files, and keeps nothing built from them", async () => {
  const files = { Makefile: 'out: src.txt\n\tcp src.txt out\n', 'src.txt': 'base\n' };
  const { lease, amend } = await withSetup('make', files);
  const tree = await amend({ 'src.txt': 'candidate\n' });
  const make = ({ path }) => execFileSync('sh', ['-c', 'make -s; cat out'], { cwd: path, encoding: 'utf8' });
  const leases = await Promise.all([lease('a', { tree }), lease('b', { tree })]);
  expect(leases.map(make)).toEqual(['candidate\n', 'candidate\n']);
  expect(make(await lease('a', { tree }))).toBe('candidate\n');
  expect(read((await lease('a')).path, 'out')).toBe('base\n');
});

test('a failure gives its log, holds no slot, and is tried again', async () => {
  const { folder, workspaces, lease } = await withSetup('touch half; echo no network >&2; test -e "$SCRATCH/online"');
  expect(read((await lease('a')).setupFailed.logPath)).toMatch(/no network\s+setup exited with 1/);
  expect(workspaces.find('a')).toBeUndefined();
  writeFiles(folder, { online: '' });
  expect(existsSync(join((await lease('a')).path, 'half'))).toBe(true);
});

test('an aborted or released lease ends its setup and leaks no slot, and a waiting lease takes over', async () => {
  const { folder, state, workspaces, lease, runs } = await withSetup('test -e "$SCRATCH/go" || sleep 600');
  const controller = new AbortController();
  const aborted = expect(lease('a', {}, controller.signal)).rejects.toThrow('stop');
  await until(() => runs().length === 1);
  const released = expect(lease('r/b')).rejects.toThrow('released');
  controller.abort(new Error('stop'));
  await aborted;
  await until(() => runs().length === 2);
  workspaces.release('r');
  await released;
  expect(runs().filter(isAlive)).toEqual([]);
  writeFiles(folder, { go: '' });
  await Promise.all([lease('c'), lease('d')]);
  expect(readdirSync(join(state, 'workspaces/slots'))).toHaveLength(2);
});

test('a coordinator killed during setup leaves nothing in the way of the next', async () => {
  const { folder, state, base, setup, lease, runs } = await withSetup('test -e "$SCRATCH/go" || sleep 600; touch done');
  const outfile = join(folder, 'coordinator.cjs');
  const contents = `
    import { createProcessJobs } from './adapters/jobs/process-jobs.ts';
    import { createWorkspaces } from './adapters/workspaces/pool.ts';
    const [state, tree, command] = process.argv.slice(2);
    createWorkspaces({ state, jobs: createProcessJobs(), setup: () => ({ command, timeoutMs: 120000 }) })
      .lease('k', { input: tree, tree, without: [], overlays: [] }, new AbortController().signal);`;
  await build({ stdin: { contents, resolveDir: projectRoot }, bundle: true, platform: 'node', outfile });
  const coordinator = spawn(process.execPath, [outfile, state, base, setup], { stdio: 'inherit' });
  await until(() => runs().length === 1);
  coordinator.kill('SIGKILL');
  await once(coordinator, 'exit');
  writeFiles(folder, { go: '' });
  expect(existsSync(join((await lease('k')).path, 'done'))).toBe(true);
  expect(runs().filter(isAlive)).toEqual([]);
  expect(readdirSync(join(state, 'workspaces/slots'))).toHaveLength(1);
});
