import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createWorkspaces } from '../../../adapters/workspaces/pool.ts';
import { hasSandbox } from '../../support/sandbox.js';
import { projectRoot } from '../../support/scratch.js';
import { webServer } from '../../support/servers.js';
import { openCampaign, read, scratchRepository } from '../git/fixture.js';
import { never, until } from '../jobs/harness.js';
import { scratchSandbox } from '../sandbox/harness.js';

const TOKEN = 'made-up-31c7d0';
const FILES = { 'package.json': '{}\n', 'src.txt': 'own', 'held/test': 'secret\n' };
const HOME = { 'home/.npmrc': '//own.example/:_authToken=${NPM_TOKEN}\n', 'home/.local/bin/old': '' };
// Leaves what it was built from, and whether it had credentials.
const NOTE = 'mkdir -p out; echo "$(cat src.*) $(git show HEAD:src.txt) ${NPM_TOKEN:+with credentials}" >out/note';

async function withSetup(command, files = FILES, token = TOKEN) {
  const place = scratchRepository(files);
  const campaign = await openCampaign(place);
  const sandbox = scratchSandbox(HOME, (root) => ({
    NPM_TOKEN: token,
    PATH: `${root}/home/.local/bin:${process.env.PATH}`,
  }));
  const confinement = { writable: [], readable: [], hidden: [place.state, place.repo] };
  const setup = { command, timeoutMs: 120_000, confinement, ownTree: async () => campaign.base };
  const workspaces = createWorkspaces({ state: place.state, jobs: sandbox.jobs, setup: () => setup });
  const { base, amend } = campaign;
  const lease = (key, layout) =>
    workspaces.lease(key, { input: base, tree: base, without: [], overlays: [], ...layout }, never);
  const runIn = async ({ path, supplies }, script, purpose) =>
    (await sandbox.run(script, { ...confinement, ...supplies, writable: [path], purpose }, { cwd: path })).stdout;
  const holders = () => spawnSync('grep', ['-rl', TOKEN, place.state], { encoding: 'utf8' }).stdout;
  const noteOf = async (layout) => read((await lease('a', layout)).path, 'out/note').trim();
  return { ...sandbox, state: place.state, lease, amend, runIn, holders, noteOf };
}

describe.skipIf(!hasSandbox)('setup in the sandbox', () => {
  test("has credentials on the user's own tree, and on no model's", async () => {
    const { noteOf, amend } = await withSetup(NOTE);
    const [edited, changed] = [
      await amend({ 'src.txt': 'model' }),
      await amend({ 'src.txt': 'model', 'package.json': '{ }' }),
    ];
    expect(await noteOf({ without: ['held'] })).toBe('own own with credentials');
    expect(await noteOf({ tree: edited, ownBuild: true })).toBe('model own');
    expect(await noteOf({ tree: changed })).toBe('model own');
    expect(await noteOf({ input: changed, tree: changed })).toBe('model model');
  });

  test("serves a later input with the same manifests from the user's own tree, but not that input's gate", async () => {
    const { noteOf, amend } = await withSetup(NOTE);
    const later = await amend({ 'src.txt': 'model' });
    expect(await noteOf({ input: later, tree: later, ownBuild: true })).toBe('model model');
    expect(await noteOf({ input: later, tree: later })).toBe('own own with credentials');
  });

  test("gives a candidate's setup what the user's own downloaded, even when the candidate comes first", async () => {
    const cached = '~/.npm/_cacache/package';
    const { lease, amend, runIn } = await withSetup(
      `[ -z "$NPM_TOKEN" ] || { mkdir -p ~/.npm/_cacache; echo private >${cached}; touch only-own; }; cp ${cached} got`,
    );
    const workspace = await lease('a', { tree: await amend({ 'package.json': '{ }' }) });
    expect([read(workspace.path, 'got'), existsSync(join(workspace.path, 'only-own'))]).toEqual(['private\n', false]);
    expect(await runIn(workspace, `cat ${cached}`)).toBe('');
  });

  test('leaves no credential in its output, its downloads or its log', async () => {
    const spill = 'for file in .npmrc ~/.npmrc ~/log; do printf "a\\0$NPM_TOKEN" >>$file; done; echo $NPM_TOKEN';
    const { lease, runIn, holders } = await withSetup(spill);
    const workspace = await lease('a');
    expect(await runIn(workspace, 'cat .npmrc ~/log')).toBe(`a\0${'x'.repeat(TOKEN.length)}`.repeat(2));
    expect(holders()).toBe('');
  });

  test.each([TOKEN, 'pw1'])('leaves %s in no form that tools write it in', async (token) => {
    const spill = `for user in a ab abc; do echo "_auth=$(printf $user:$NPM_TOKEN | base64)"; done >encoded
      echo "Authorization: Basic $(printf me:$NPM_TOKEN | base64)" >>encoded
      printf '%s\\n' "https://me:$NPM_TOKEN@a.example" "password = '$NPM_TOKEN'" >plain; echo $NPM_TOKEN >alone`;
    const { path } = await (await withSetup(spill, FILES, token)).lease('a');
    expect(read(path, 'encoded')).toMatch(/^(_auth=x+\n){3}Authorization: Basic x+\n$/);
    const struck = 'x'.repeat(token.length);
    expect(read(path, 'plain') + read(path, 'alone')).toBe(
      `https://me:${struck}@a.example\npassword = '${struck}'\n${struck}\n`,
    );
  });

  test('leaves a credential in no longer text that it encoded', async () => {
    const spill = 'for start in a ab abc; do printf "$start$NPM_TOKEN, and more" | base64 >$start; done';
    const { path } = await (await withSetup(spill)).lease('a');
    for (const name of ['a', 'ab', 'abc']) expect(read(path, name)).toMatch(/^.{2,4}x{17,}[^x]/);
  });

  test('keeps a word that only happens to be a short password', async () => {
    const { lease } = await withSetup(`echo 'role = "admin"' >code`, FILES, 'admin');
    expect(read((await lease('a')).path, 'code')).toBe('role = "admin"\n');
  });

  test('leaves no copy of a credential when its coordinator is killed', async () => {
    const { describe, jobs, root, state, env, workspace } = scratchSandbox({
      'home/.npmrc': `//a.example/:_authToken=${TOKEN}`,
    });
    const confinement = { purpose: 'own-setup', keepsDownloadsIn: join(state, 'downloads') };
    const job = describe('cat ~/.npmrc | tee ~/log; touch up; sleep 300', confinement);
    const start = `const { createProcessJobs } = await import(${JSON.stringify(join(projectRoot, 'dist/index.js'))});
      await createProcessJobs().start(${JSON.stringify(job)}); setInterval(() => {}, 1000);`;
    const coordinator = spawn(process.execPath, ['--input-type=module', '-e', start], { env, stdio: 'ignore' });
    onTestFinished(() => coordinator.kill('SIGKILL'));
    const holders = () => spawnSync('grep', ['-rl', TOKEN, state, job.folder], { encoding: 'utf8' }).stdout;
    await until(() => existsSync(join(workspace, 'up')));
    expect(holders()).toContain('.npmrc');
    coordinator.kill('SIGKILL');
    await until(() => holders() === '');
    await jobs.endAll(root);
  });

  test('leaves no credential when it fails', async () => {
    const { lease, holders } = await withSetup('echo "denied $NPM_TOKEN" | tee ~/log; exit 1');
    const { setupFailed } = await lease('a');
    expect([readFileSync(setupFailed.logPath, 'utf8'), holders()]).toEqual([expect.stringContaining('denied x'), '']);
  });

  test('lends its downloads to tests and units, which change them for nobody else', async () => {
    const { lease, runIn, home } = await withSetup(`cd; mkdir -p .tool .cache/ms-playwright/chromium-1
      printf small >.tool/small; { printf large; head -c 300000 /dev/zero; } >.tool/large; printf browser >.cache/ms-playwright/chromium-1/a
      printf '#!/bin/sh\\nprintf program' >.local/bin/new; chmod +x .local/bin/new; chmod -R a-w .tool; echo a >/tmp/a`);
    chmodSync(join(home, '.local/bin/old'), 0o755);
    const files = '.tool/small .tool/large .cache/ms-playwright/chromium-1/a';
    const look = `cd; head -qc 7 ${files} | tr -d '\\0'; new; ls .local/bin /tmp/a`;
    const spoil = `chmod -R u+w .; for file in ${files} .local/bin/*; do echo spoiled >$file; done; touch .tool/more && echo added`;
    const expected = 'smalllargebrowserprogram.local/bin:\nnew\nold\nadded\n';
    for (const purpose of ['unit', 'test'])
      expect(await runIn(await lease(purpose), `${look}; ${spoil}`, purpose)).toBe(expected);
    expect([read(home, '.local/bin/old'), existsSync(join(home, '.tool'))]).toEqual(['', false]);
  });

  test('can install a program into a folder on PATH that has none', async () => {
    const { lease, runIn } = await withSetup('cp /bin/echo ~/.local/bin/new');
    expect(await runIn(await lease('a'), 'new ran; ls ~/.local/bin')).toBe('ran\nnew\n');
  });

  test("keeps one candidate's downloads from another", async () => {
    const { lease, amend, runIn } = await withSetup('cp src.txt ~/from-$(cat src.txt)');
    const seenBy = async (name) =>
      runIn(await lease(name, { tree: await amend({ 'src.txt': name, 'package.json': name }) }), 'ls ~');
    expect([await seenBy('a'), await seenBy('b')]).toEqual(['from-a\nfrom-own\n', 'from-b\nfrom-own\n']);
  });

  test('gains nothing by leaving links among its downloads', async () => {
    const { lease, runIn, root, home } =
      await withSetup(`cd; mkdir -p .cache/Cypress; ln -s ~/keys .cache/Cypress/1; ln -s ~/keys keys-too
      rm -rf .cache/ms-playwright; ln -s ~/keys .cache/ms-playwright`);
    execFileSync('sh', ['-c', 'mkdir keys; echo SECRET >keys/id'], { cwd: home });
    expect(await runIn(await lease('a'), `grep -Rs SECRET '${root}' /run/campaign; echo looked`)).toBe('looked\n');
  });

  test('cannot keep a later job from starting with what it leaves', async () => {
    const { lease, runIn, home } =
      await withSetup(`cd; ln -sfn elsewhere .local/bin/linked; touch "it's" ./-n "$(printf 'a\\377\\nb')"
      for number in $(seq 500); do echo >"z$(printf %0200d $number)"; done`);
    symlinkSync('/bin/true', join(home, '.local/bin/linked'));
    expect(await runIn(await lease('a'), `cd; linked && ls "it's" ./-n`)).toBe("./-n\nit's\n");
  });

  test('runs again for each workspace when an environment outside it points there', async () => {
    const { lease, runIn } = await withSetup('pwd >~/project.pth');
    for (const workspace of [await lease('a'), await lease('b')])
      expect(await runIn(workspace, 'cat ~/project.pth')).toBe(`${workspace.path}\n`);
  });

  test("reaches the registry that the user's own tree names, as do units, and none that a candidate names", async () => {
    const [own, other] = [await webServer(), await webServer()];
    const fetching = `node -e 'for (const port of [${own.port}, ${other.port}]) fetch("http://127.0.0.1:" + port).catch(() => {})'`;
    const npmrc = ({ port }) => ({ '.npmrc': `registry=http://127.0.0.1:${port}/\n` });
    const { lease, amend, runIn } = await withSetup(fetching, { ...FILES, ...npmrc(own) });
    const tree = await amend(npmrc(other));
    const workspace = await lease('a', { input: tree, tree });
    for (const purpose of ['unit', 'test']) await runIn(workspace, fetching, purpose);
    expect([own.requests.length, other.requests.length]).toEqual([3, 0]);
  });
});
