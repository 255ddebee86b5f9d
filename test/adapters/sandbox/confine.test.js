import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, readdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { totalmem, userInfo } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { keptFrom } from '../../../adapters/sandbox/files/file-system.ts';
import { hasSandbox } from '../../support/sandbox.js';
import { projectRoot } from '../../support/scratch.js';
import { finish, processesUnder, until } from '../jobs/harness.js';
import { scratchSandbox } from './harness.js';

const filesOf = (paths, content) => Object.fromEntries(paths.map((path) => [path, content]));
const readAll = (paths) => `cd "$ROOT"; cat ${paths.join(' ')}`;
const writeAll = (paths) => `cd "$ROOT"; for path in ${paths.join(' ')}; do (echo changed >$path); done`;

describe.skipIf(!hasSandbox)('a confined job', () => {
  test('reads no rival, state, checkout, home or other project', async () => {
    const logins = ['.claude/.credentials.json', '.claude.json', '.codex/auth.json'];
    const inHome = ['.ssh/id', '.bash_history', '.config/gh/hosts.yml', '.netrc', 'other/.env', 'notes', ...logins];
    const elsewhere = ['state/rival/a.js', 'state/snapshot', 'checkout/a.js', 'sibling/.env'];
    const secret = [...elsewhere, ...inHome.map((name) => `home/${name}`)];
    const { run, subject, root } = scratchSandbox({ ...filesOf(secret, 'secret'), 'state/mine/own': 'plain' });
    const paths = [...secret, 'state/mine/own'];
    expect((await run(readAll(paths))).stdout).toBe('plain');
    expect(paths.filter((path) => keptFrom(subject()).isHidden(join(root, path)))).toEqual(secret);
    expect(existsSync(subject().folder)).toBe(false);
  });

  test('sees of the machine only system folders and toolchains', async () => {
    const { run } = scratchSandbox({}, () => ({ PATH: '/usr/bin:/bin' }));
    const others = `/mnt /media /srv /boot /var/log '${projectRoot}' '${userInfo().homedir}'`;
    expect((await run(`find ${others} -type f | head`)).stdout).toBe('');
    const restricted = "find /etc -type f ! -perm -o=r -size +0 -readable 2>/dev/null; grep -c '^root:' /etc/passwd";
    expect((await run(restricted)).stdout).toBe('1\n');
  });

  test('does not see a credential file that is replaced while it runs', async () => {
    const { run, root, home, workspace, read } = scratchSandbox({ 'home/.npmrc': 'fund=false', draft: 'secret' });
    const running = run('echo up >up; until [ -e go ]; do sleep 0.01; done; cat ~/.npmrc');
    await until(() => read('state/mine/up'));
    renameSync(join(root, 'draft'), join(home, '.npmrc'));
    writeFileSync(join(workspace, 'go'), '');
    expect((await running).stdout).toBe('fund=false\n');
  });

  test("sees a listed home's files, and of its dotfiles only those that are listed too", async () => {
    const files = { 'home/notes': 'a', 'home/.tool/data': 'b', 'home/.ssh/id': 'secret' };
    const { run, home } = scratchSandbox(files);
    symlinkSync('.ssh', join(home, 'keys'));
    const script = 'cd; cat notes .tool/data .ssh/id keys/id; touch .new && printf c';
    expect((await run(script, { readable: [home, join(home, '.tool')] })).stdout).toBe('abc');
  });

  test('keeps its own home and devices when all of the machine is listed', async () => {
    const { run } = scratchSandbox({ 'home/notes': 'secret' });
    const script = `cat ~/notes; touch ~/a /tmp/a && echo >/dev/null && test -d /var/log && echo listed`;
    expect((await run(script, { readable: ['/'] })).stdout).toBe('listed\n');
  });

  test("gains nothing from a link in its workspace that takes a program's name", async () => {
    const files = { 'home/other/deep/run': '#!/bin/sh\n', 'home/other/deep/keys': 'secret' };
    const { subject, home, workspace } = scratchSandbox(files, () => ({ PATH: `.:${process.env.PATH}` }));
    chmodSync(join(home, 'other/deep/run'), 0o755);
    symlinkSync(join(home, 'other/deep/run'), join(workspace, 'sh'));
    expect(keptFrom(subject()).isHidden(join(home, 'other/deep/keys'))).toBe(true);
  });

  test('changes only what was listed', async () => {
    const files = { 'home/.bashrc': 'old', 'state/note': 'old', 'state/mine/fixed': 'old', 'checkout/a': 'old' };
    const { run, root, read } = scratchSandbox(files);
    const paths = [...Object.keys(files), 'home/new', 'state/a', 'state/mine/a'];
    const readable = ['state/note', 'state/mine/fixed', 'state/missing'].map((name) => join(root, name));
    await run(writeAll(paths), { readable });
    expect(paths.map(read)).toEqual(['old', 'old', 'old', 'old', '', '', 'changed\n']);
  });

  test('has a home and a temporary folder of its own, beside its job, which go when it ends', async () => {
    const { jobs, describe, home, workspace, read } = scratchSandbox();
    const script = `mkdir -p ~/go/mod; echo a >~/go/mod/a; chmod -R a-w ~/go; echo b >"$TMPDIR/b"; chmod 0 "$TMPDIR"
      echo up >up; until [ -e go ]; do sleep 0.01; done`;
    const job = describe(script);
    const running = await jobs.start(job);
    await until(() => read('state/mine/up'));
    const kept = () => readdirSync(job.folder).filter((name) => name.startsWith('throwaway'));
    expect(existsSync(join(job.folder, kept()[0], 'root', home, 'go/mod/a'))).toBe(true);
    writeFileSync(join(workspace, 'go'), '');
    expect(await finish(running)).toMatchObject({ exitCode: 0, stderr: '' });
    await until(() => kept().length === 0);
    expect(readdirSync(home)).toEqual([]);
  });

  test('can fill only a small part of memory with files', async () => {
    const { run, root } = scratchSandbox();
    const list = `awk '$3 == "tmpfs" && $4 ~ /^rw/ { print $2 }' /proc/mounts | sort -u |
      while read -r path; do [ -d "$path" ] && echo "$path $(stat -f -c '%i %b %S' "$path")"; done`;
    const mounts = (await run(list)).stdout.trim().split('\n');
    // The tests' own scratch folder may be in memory.
    const scratch = execFileSync('stat', ['-f', '-c', '%i %b %S', root], { encoding: 'utf8' }).trim();
    const own = mounts.filter((line) => !line.endsWith(scratch)).map((line) => line.split(' '));
    expect(own.map(([path]) => path)).toEqual(['/dev/shm', '/run']);
    const bytes = own.reduce((sum, [, , blocks, size]) => sum + blocks * size, 0);
    expect(bytes).toBeLessThan(Math.max(totalmem() / 20, 2 ** 27 + 1));
    expect((await run('echo >/dev/null && ! touch /dev/a')).exitCode).toBe(0);
  });

  test('has its own processes, and no capability to change its mounts', async () => {
    const { run, root } = scratchSandbox({ 'shown/a': '' });
    const script = `ls -d /proc/${process.pid}/task/*/cwd | xargs -r readlink | grep -Fx '${process.cwd()}'
      grep -E "CapEff|CapPrm|NoNewPrivs" /proc/self/status; mount -o remount,rw "$ROOT/shown"; touch "$ROOT/shown/b"`;
    const { stdout } = await run(script, { readable: [join(root, 'shown')] });
    expect(stdout).toMatch(/^CapPrm:\s0+\nCapEff:\s0+\nNoNewPrivs:\s1\n$/);
    expect(existsSync(join(root, 'shown/b'))).toBe(false);
  });

  test("reaches a socket in a toolchain's folder only when that is listed", async () => {
    const { run, root } = scratchSandbox({ 'tools/lib/a': '', 'tools/bin/a': '' }, (root) => ({
      PATH: `${root}/tools/bin:${process.env.PATH}`,
    }));
    const path = join(root, 'tools/lib/agent.sock');
    const server = createServer((socket) => socket.end('hello'));
    await new Promise((resolve) => server.listen(path, resolve));
    onTestFinished(() => server.close());
    const client = [process.execPath, '-e', `net.connect('${path}').on('error', () => {}).pipe(process.stdout)`];
    expect([(await run(client)).stdout, (await run(client, { readable: [path] })).stdout]).toEqual(['', 'hello']);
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
