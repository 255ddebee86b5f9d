import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { findCheckoutRoot } from '../../../adapters/git/checkout-root.ts';
import { createRepository as openRepository } from '../../../adapters/git/user-repository.ts';
import { until } from '../../support/campaigns.js';
import { createRepository, git, writeFiles } from '../../support/scratch.js';
import { openCampaign, read, scratchRepository, usersData } from './fixture.js';

const NEVER = new AbortController().signal;
const inspect = (folder, pushes = false) =>
  openRepository({ folder, state: join(folder, 'unused') }).inspect({ commits: true, pushes });
const refusal = (pattern) => ({ code: 'BAD_REPOSITORY', message: expect.stringMatching(pattern) });
const script = (path, body) => writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
const isAlive = (pid) => /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', pid], { encoding: 'utf8' }).stdout.trim());

async function withWinner(place = scratchRepository(), options = {}) {
  const campaign = await openCampaign(place, options);
  const tree = await campaign.amend({ 'a.txt': 'won\n' });
  const request = { branch: 'campaign/c', parent: campaign.head, tree, message: 'Win\n\nWhy.', tag: 'GOLD/c' };
  return {
    ...place,
    ...campaign,
    request,
    checkpoint: (more, signal = NEVER) => campaign.repository.checkpoint({ ...request, ...more }, signal),
  };
}

describe('inspection', () => {
  test('a dirty checkout has its changes listed, from any folder in it, and its index is not refreshed', async () => {
    const { repo, folder } = scratchRepository({ 'a.txt': 'a\n', 'sub/b.txt': 'b\n' });
    writeFiles(repo, { 'a.txt': 'edited\n', 'new é.txt': '' });
    utimesSync(join(repo, 'sub/b.txt'), 1, 1);
    const [before, head] = [usersData(repo), git(repo, 'rev-parse', 'HEAD')];
    const branch = git(repo, 'branch', '--show-current');
    vi.stubEnv('GIT_DIR', join(folder, 'elsewhere'));
    expect(await inspect(join(repo, 'sub'))).toEqual({
      root: repo,
      gitFolder: join(repo, '.git'),
      head,
      branch,
      changes: ['a.txt', 'new é.txt'],
      notes: [],
    });
    expect(usersData(repo)).toEqual(before);
    expect([join(repo, 'sub'), join(folder, 'missing')].map(findCheckoutRoot)).toEqual([repo, undefined]);
  });

  test('what a campaign cannot work from is refused with its cause', async () => {
    const { repo, folder } = scratchRepository();
    git(folder, 'init', '-q', 'empty');
    git(folder, 'clone', '-q', '--bare', repo, 'bare');
    await expect(inspect(join(folder, 'missing'))).rejects.toMatchObject(refusal(/not a folder/));
    await expect(inspect(folder)).rejects.toMatchObject(refusal(/not a Git repository/));
    await expect(inspect(join(folder, 'empty'))).rejects.toMatchObject(refusal(/no commits/));
    await expect(inspect(join(folder, 'bare'))).rejects.toMatchObject(refusal(/bare/));
    await expect(inspect(repo, true)).rejects.toMatchObject(refusal(/no remote/));
  });

  test('refs that exist, or that an existing ref blocks, are found', async () => {
    const { repo, state } = scratchRepository();
    git(repo, 'branch', 'campaign');
    git(repo, 'tag', 'GOLD/a');
    git(repo, 'tag', 'GOLD/b/c');
    const taken = ['refs/heads/campaign/x', 'refs/tags/GOLD/a', 'refs/tags/GOLD/b'];
    expect(await openRepository({ folder: repo, state }).takenRefs([...taken, 'refs/tags/GOLD/ab'])).toEqual(taken);
  });
});

describe('a checkpoint', () => {
  test('writes a commit, a branch and a tag, and no hook, lock or uncommitted work comes into it', async () => {
    const { repo, folder, request, checkpoint, amend } = await withWinner();
    const loser = await amend({ 'a.txt': 'lost\n' });
    writeFiles(repo, { 'a.txt': 'stashed\n' });
    git(repo, 'stash');
    writeFiles(repo, { 'a.txt': 'dirty\n', '.git/index.lock': '', '.git/config.lock': '' });
    for (const hook of ['reference-transaction', 'pre-commit']) script(join(repo, '.git/hooks', hook), 'touch ../ran');
    const before = usersData(repo);

    const { commit } = await checkpoint();
    expect(git(repo, 'log', '-1', '--format=%T %P %an %B', commit)).toBe(
      `${request.tree} ${request.parent} Test ${request.message}`,
    );
    expect(git(repo, 'rev-parse', 'campaign/c', 'GOLD/c')).toBe(`${commit}\n${commit}`);
    expect(usersData(repo)).toEqual(before);
    expect(existsSync(join(folder, 'ran'))).toBe(false);
    expect(() => git(repo, 'cat-file', '-e', loser)).toThrow();
    git(repo, 'fsck', '--strict');
  });

  test('is finished and never repeated after an interruption, even once the branch has gone on', async () => {
    const { repo, checkpoint } = await withWinner();
    writeFiles(repo, { '.git/refs/tags/GOLD/c.lock': '' });
    expect((await checkpoint()).pending).toMatch(/c\.lock.*delete the lock/);
    const commit = git(repo, 'rev-parse', 'campaign/c');
    rmSync(join(repo, '.git/refs/tags/GOLD/c.lock'));
    vi.stubEnv('GIT_COMMITTER_DATE', '2001-01-01T00:00:00Z');
    expect(await checkpoint()).toEqual({ commit });

    const next = await checkpoint({ parent: commit, tag: null });
    expect(await checkpoint()).toEqual({ commit });
    expect(await checkpoint({ parent: commit, tree: null, tag: 'GOLD/late' })).toEqual({ commit });
    expect(git(repo, 'rev-parse', 'campaign/c', 'campaign/c^', 'GOLD/late').split('\n')).toEqual([
      next.commit,
      commit,
      commit,
    ]);
  });

  test('moves no tag, no branch that was changed, and no branch that is checked out', async () => {
    const { repo, folder, checkpoint } = await withWinner();
    git(repo, 'tag', 'GOLD/c');
    git(repo, 'worktree', 'add', '-q', '-b', 'open', join(folder, 'linked'));
    git(repo, 'branch', 'moved', git(repo, 'commit-tree', '-p', 'HEAD', '-m', 'Mine', 'HEAD^{tree}'));
    const before = git(repo, 'for-each-ref');
    expect((await checkpoint()).pending).toMatch(/GOLD\/c already points/);
    expect((await checkpoint({ branch: 'open', tag: null })).pending).toMatch(/checked out/);
    expect((await checkpoint({ branch: 'moved', tag: null })).pending).toMatch(/was moved/);
    expect(git(repo, 'for-each-ref')).toBe(before);
  });

  test('is pending when the signer hangs, leaves no process, and is signed once the signer answers', async () => {
    const { repo, state, folder, request, checkpoint } = await withWinner(undefined, { signTimeoutMs: 300 });
    const signer = join(folder, 'signer');
    script(signer, 'trap "" TERM; sleep 600 & echo $! > ../pid.new; mv ../pid.new ../pid; wait');
    git(repo, 'config', 'commit.gpgSign', 'true');
    git(repo, 'config', 'gpg.program', signer);
    do expect((await checkpoint()).pending).toMatch(/Signing the commit failed \(no answer/);
    while (!existsSync(join(folder, 'pid')));
    await expect.poll(() => isAlive(read(folder, 'pid').trim()), { timeout: 60_000 }).toBe(false);
    expect(git(repo, 'branch', '--list', 'campaign/*')).toBe('');

    script(signer, 'cat > /dev/null; printf "\\n[GNUPG:] SIG_CREATED \\n" >&2; echo signature');
    const patient = openRepository({ folder: repo, state });
    const { commit } = await patient.checkpoint(request, NEVER);
    expect(git(repo, 'cat-file', 'commit', commit)).toContain('gpgsig signature');
    expect(await patient.checkpoint(request, NEVER)).toEqual({ commit });
  });

  test('works from a detached, linked worktree of a shallow clone with no identity', async () => {
    const { repo: origin, folder, state } = scratchRepository();
    git(origin, 'commit', '-q', '--allow-empty', '-m', 'Second');
    git(folder, 'clone', '-q', '--depth=1', pathToFileURL(origin).href, 'shallow');
    const repo = join(folder, 'linked');
    git(join(folder, 'shallow'), 'worktree', 'add', '-q', '--detach', repo);
    for (const name of ['GIT_AUTHOR_NAME', 'GIT_COMMITTER_NAME']) vi.stubEnv(name, undefined);
    const before = usersData(join(folder, 'shallow'));
    expect(await inspect(repo)).toMatchObject({
      root: repo,
      gitFolder: join(folder, 'shallow/.git'),
      notes: [expect.stringContaining('user.name')],
    });
    const { commit } = await (await withWinner({ repo, state })).checkpoint();
    expect(git(repo, 'log', '-1', '--format=%an', commit)).toBe('Coding Campaign');
    expect(usersData(join(folder, 'shallow'))).toEqual(before);
  });

  test('works in a SHA-256 repository', async () => {
    const { folder, state } = scratchRepository();
    const repo = join(folder, 'sha256');
    mkdirSync(repo);
    git(repo, 'init', '-q', '--object-format=sha256');
    createRepository({ 'a.txt': 'a\n' }, repo);
    const { lease, checkpoint, request } = await withWinner({ repo, state });
    expect(git((await lease('k', { tree: request.tree })).path, 'status', '--short')).toBe('M a.txt');
    expect((await checkpoint()).commit).toHaveLength(64);
  });
});

test('a push sends only the named refs, never forces, and does not hang', async () => {
  const { repo, state, folder, repository, checkpoint } = await withWinner();
  const remote = join(folder, 'remote');
  git(folder, 'init', '-q', '--bare', remote);
  git(repo, 'remote', 'add', 'backup', remote);
  script(join(repo, '.git/hooks/pre-push'), 'exit 1');
  await checkpoint();
  const refs = ['refs/heads/campaign/c', 'refs/tags/GOLD/c'];
  expect(await repository.push(refs, NEVER)).toEqual({ remote: 'backup' });
  expect(git(remote, 'for-each-ref', '--format=%(refname)').split('\n')).toEqual(refs);

  git(repo, 'branch', '-f', 'campaign/c', 'HEAD');
  expect((await repository.push(refs, NEVER)).pending).toMatch(/rejected/);
  script(join(remote, 'hooks/pre-receive'), 'sleep 600');
  const hasty = openRepository({ folder: repo, state, pushTimeoutMs: 200 });
  expect((await hasty.push(['refs/heads/main'], NEVER)).pending).toMatch(/no answer/);
});

describe('an abort', () => {
  /** A program that starts a child, and holds Git up until the file `go` exists. */
  function slowProgram(folder, path, then = '') {
    vi.stubEnv('SLOW', folder);
    const waiting = 'while [ -d "$SLOW" ] && [ ! -e "$SLOW/go" ]; do sleep 0.05; done';
    script(
      path,
      `trap "" TERM INT\n(${waiting}) &\necho $PPID $$ $! >"$SLOW/new"; mv "$SLOW/new" "$SLOW/pids"\nwait\n${then}`,
    );
  }

  /** Aborts while the slow program runs, then lets whatever survived go on to its end. */
  async function interrupt(folder, call) {
    const stopper = new AbortController();
    const outcome = call(stopper.signal).catch((error) => error);
    await until(() => existsSync(join(folder, 'pids')));
    stopper.abort(new Error('Stopped.'));
    writeFiles(folder, { go: '' });
    expect(await outcome).toBe(stopper.signal.reason);
    await until(() => !read(folder, 'pids').trim().split(' ').some(isAlive));
  }

  test.each(['transport', 'receive hook'])('ends a push with a slow %s, and no ref lands', async (part) => {
    const { repo, folder, repository } = await withWinner();
    const remote = join(folder, 'remote');
    git(folder, 'init', '-q', '--bare', remote);
    git(repo, 'remote', 'add', 'origin', remote);
    if (part === 'transport') {
      slowProgram(folder, join(folder, 'transport'), 'exec git receive-pack "$@"');
      git(repo, 'config', 'remote.origin.receivepack', '../transport');
    } else slowProgram(folder, join(remote, 'hooks/pre-receive'));

    await interrupt(folder, (signal) => repository.push(['refs/heads/main'], signal));
    expect(git(remote, 'for-each-ref')).toBe('');
    expect(await repository.push(['refs/heads/main'], NEVER)).toEqual({ remote: 'origin' });
  });

  test('ends a checkpoint that waits for its signer, and no ref is written', async () => {
    const { repo, folder, checkpoint } = await withWinner();
    slowProgram(
      folder,
      join(folder, 'signer'),
      'cat >/dev/null; printf "\\n[GNUPG:] SIG_CREATED \\n" >&2; echo signature',
    );
    git(repo, 'config', 'commit.gpgSign', 'true');
    git(repo, 'config', 'gpg.program', join(folder, 'signer'));
    await interrupt(folder, (signal) => checkpoint({}, signal));
    expect(git(repo, 'for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
  });

  test('before the call leaves the repository as it is', async () => {
    const { repo, repository, checkpoint } = await withWinner();
    const signal = AbortSignal.abort(new Error('Stopped.'));
    await expect(checkpoint({}, signal)).rejects.toBe(signal.reason);
    await expect(repository.push(['refs/heads/main'], signal)).rejects.toBe(signal.reason);
    expect(git(repo, 'for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
  });
});

test.each([
  ['hangs', 'sleep 600'],
  ['has ended', 'exit 1'],
])('a push does not wait for a daemon that holds the pipes of a transport that %s', async (_, then) => {
  const { repo, state, folder } = scratchRepository();
  const pids = join(folder, 'pids');
  script(join(folder, 'transport'), `setsid sleep 600 >/dev/null & echo $! >>../pids\n${then}`);
  onTestFinished(() => spawnSync('kill', read(pids).trim().split('\n')));
  git(repo, 'remote', 'add', 'origin', folder);
  git(repo, 'config', 'remote.origin.receivepack', '../transport');
  const hasty = openRepository({ folder: repo, state, pushTimeoutMs: 300 });
  do expect((await hasty.push(['refs/heads/main'], NEVER)).pending).toMatch(/push to origin failed/);
  while (!existsSync(pids));
});
