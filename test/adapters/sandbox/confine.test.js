import { chmodSync, existsSync, mkdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { hasSandbox } from '../../support/sandbox.js';
import { finish, processesUnder, until } from '../jobs/harness.js';
import { scratchSandbox } from './harness.js';

const filesOf = (paths, content) => Object.fromEntries(paths.map((path) => [path, content]));
const readAll = (paths) => `cd "$ROOT"; cat ${paths.join(' ')}`;
const writeAll = (paths) => `cd "$ROOT"; for path in ${paths.join(' ')}; do (echo changed >$path) && echo $path; done`;

describe.skipIf(!hasSandbox)('a confined job', () => {
  test('reads no rival, state, checkout, held-out test or credential', async () => {
    const logins = ['.claude/.credentials.json', '.claude.json', '.codex/auth.json'];
    const inHome = ['.ssh/id', '.aws/credentials', '.config/gh/hosts.yml', '.netrc', 'holdout/test.js', ...logins];
    const secret = ['state/rival/a.js', 'state/snapshot', 'checkout/a.js', ...inHome.map((name) => `home/${name}`)];
    const { run, root } = scratchSandbox({ ...filesOf(secret, 'secret'), 'home/notes': 'plain' });
    const hidden = ['state', 'checkout', 'home/holdout', 'missing'].map((name) => join(root, name));
    expect((await run(readAll([...secret, 'home/notes']), { hidden })).stdout).toBe('plain');
  });

  test('does not see a credential file that is replaced while it runs', async () => {
    const files = { 'home/.claude.json': 'secret', draft: 'secret', 'home/notes/a': 'plain', 'home/.ssh/id': 'secret' };
    const { run, root, home, workspace, read } = scratchSandbox(files);
    for (const target of ['notes', '.ssh']) symlinkSync(target, join(home, `to${target}`));
    const wait = 'echo up >up; until [ -e go ]; do sleep 0.01; done';
    const running = run(`${wait}; cd; cat .claude.json to.ssh/id tonotes/a; touch new && echo wrote`);
    await until(() => read('state/mine/up'));
    renameSync(join(root, 'draft'), join(home, '.claude.json'));
    writeFileSync(join(workspace, 'go'), '');
    expect((await running).stdout).toBe('plain');
  });

  test('writes only to what was listed', async () => {
    const { run, root, read } = scratchSandbox({ 'home/.bashrc': 'rc', 'state/note': 'note', 'state/mine/fixed': 'f' });
    const paths = [
      'home/.bashrc',
      'home/new',
      'checkout/a',
      'state/a',
      'state/note',
      'state/mine/fixed',
      'state/mine/a',
    ];
    const readable = ['state/note', 'state/mine/fixed', 'state/missing'].map((name) => join(root, name));
    expect((await run(`${writeAll(paths)}; cat state/note`, { readable })).stdout).toBe('state/mine/a\nnote');
    expect(read('state/mine/a')).toBe('changed\n');
  });

  test('has its own temporary folder and processes, and no capability to change its mounts', async () => {
    const { run, root, home } = scratchSandbox({ beside: 'outside' });
    const script = `cat "$ROOT/beside"; echo private >"$ROOT/left" && cat "$ROOT/left"; ls -d /proc/${process.pid}/task/*/cwd |
      xargs -r readlink | grep -Fx '${process.cwd()}'; grep -E "CapEff|CapPrm|NoNewPrivs" /proc/self/status; mount -o remount,rw "$HOME"; touch "$HOME/a"`;
    expect((await run(script)).stdout).toMatch(/^private\nCapPrm:\s0+\nCapEff:\s0+\nNoNewPrivs:\s1\n$/);
    expect([join(root, 'left'), join(home, 'a')].filter(existsSync)).toEqual([]);
  });

  test('reaches the network, but no socket of a service outside', async () => {
    const { run, home } = scratchSandbox();
    const addresses = [];
    for (const address of [{ path: join(home, 'agent.sock') }, { host: '127.0.0.1', port: 0 }]) {
      const server = createServer((socket) => socket.end('hello'));
      await new Promise((resolve) => server.listen(address, resolve));
      onTestFinished(() => server.close());
      addresses.push(address.path ? address : { ...address, port: server.address().port });
    }
    const client = `for (const to of ${JSON.stringify(addresses)})
      net.connect(to).on('data', () => console.log(to.host ?? to.path)).on('error', () => {})`;
    expect((await run([process.execPath, '-e', client])).stdout).toBe('127.0.0.1\n');
  });

  test('reads its prompt and cannot change it', async () => {
    const { run, state, read } = scratchSandbox({ 'state/prompt': 'prompt' });
    const result = await run('cat; echo changed >/dev/stdin', {}, { stdinPath: join(state, 'prompt') });
    expect([result.stdout, read('state/prompt')]).toEqual(['prompt', 'prompt']);
  });

  test('sees a warning that appears later, gets SIGTERM, and leaves nothing behind', async () => {
    const { jobs, describe, state, read, root } = scratchSandbox();
    mkdirSync(join(state, 'warnings'));
    const script = `trap 'echo bye; exit' TERM; env -i setsid sleep 300 & echo up >up
      until cat ../warnings/01 >seen; do sleep 0.01; done; wait; sleep 300`;
    const job = describe(script, { readable: [join(state, 'warnings')] });
    const running = await jobs.start(job);
    await until(() => read('state/mine/up'));
    writeFileSync(join(state, 'warnings/01'), 'one minute');
    await until(() => read('state/mine/seen') === 'one minute');
    await jobs.end(job.folder);
    expect(await finish(running)).toMatchObject({ outcome: 'ended', stdout: 'bye\n' });
    expect(processesUnder(root)).toEqual([]);
  });

  test('starts a program from a private or hidden folder, and exits 127 for a missing one', async () => {
    const program = '#!/bin/sh\necho ran; cat "$(dirname "$(readlink -f "$0")")/data"';
    const files = { 'tool/run': program, 'tool/data': 'data', 'checkout/run': program, 'checkout/data': 'secret' };
    const { run, root } = scratchSandbox(files, (root) => ({ PATH: `${root}/bin:${process.env.PATH}` }));
    mkdirSync(join(root, 'bin'));
    for (const folder of ['tool', 'checkout']) {
      chmodSync(join(root, folder, 'run'), 0o755);
      symlinkSync(`../${folder}/run`, join(root, 'bin', `from-${folder}`));
    }
    expect((await run(['from-tool'])).stdout).toBe('ran\ndata');
    expect((await run(['from-checkout'])).stdout).toBe('ran\n');
    expect((await run(['no-such-program'])).exitCode).toBe(127);
  });

  test('works in a workspace that is named through a link', async () => {
    const { run, root, read } = scratchSandbox();
    symlinkSync('state', join(root, 'link'));
    const workspace = join(root, 'link/mine');
    await run(`echo a >'${workspace}/a'`, { writable: [workspace] }, { cwd: workspace });
    expect(read('state/mine/a')).toBe('a\n');
  });

  test('gains nothing from a link that an earlier job left in its workspace', async () => {
    const { run, workspace } = scratchSandbox({ 'checkout/a': 'secret' });
    symlinkSync('../../checkout', join(workspace, 'out'));
    expect((await run('cat out/a', { writable: [workspace, join(workspace, 'out')] })).stdout).toBe('');
  });
});

describe.skipIf(!hasSandbox).each([
  ['claude', 'CLAUDE_CONFIG_DIR', '.credentials.json', 'settings.json', 'projects/a.jsonl'],
  ['codex', 'CODEX_HOME', 'auth.json', 'config.toml', 'sessions/a.jsonl'],
])('the %s login', (login, variable, tokens, settings, transcript) => {
  test.each([`home/.${login}`, 'elsewhere'])('in %s keeps a refreshed token, and nothing else', async (folder) => {
    const files = { [tokens]: 'old ', [settings]: 'settings ', [transcript]: 'secret', 'history.jsonl': 'secret' };
    const { run, read } = scratchSandbox(
      Object.fromEntries(Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content])),
      (root) => (folder === 'elsewhere' ? { [variable]: join(root, folder) } : {}),
    );
    const script = `for folder in "$ROOT/${folder}" "$${variable}"; do cd "$folder"; cat ${Object.keys(files).join(' ')}
      echo planted >${settings}; echo planted >new; done; printf new >${tokens}; cat new`;
    const { stdout } = await run(script, { login }, { credentials: true });
    expect(stdout).toBe('old settings old settings planted\n');
    expect([tokens, settings, 'new'].map((name) => read(`${folder}/${name}`))).toEqual(['new', 'settings ', '']);
  });
});

test.skipIf(!hasSandbox)("claude gets its account without its past prompts, and no other program's login", async () => {
  const state = JSON.stringify({ oauthAccount: { id: 1 }, projects: { '/a': 'secret' } });
  const { run } = scratchSandbox({ 'home/.claude.json': state, 'home/.codex/auth.json': 'secret' });
  const script = 'cat "$CLAUDE_CONFIG_DIR/.claude.json" ~/.claude.json ~/.codex/auth.json';
  expect((await run(script, { login: 'claude' })).stdout).toBe('{"oauthAccount":{"id":1}}');
});
