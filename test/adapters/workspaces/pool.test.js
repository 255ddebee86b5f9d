import { execSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { git, writeFiles } from '../../support/scratch.js';
import { fingerprint, openCampaign, read, scratchRepository, usersData } from '../git/fixture.js';

const FILES = { '.gitignore': 'build/\n', 'a.txt': 'aaaa\n', 'one/f.txt': 'one\n', 'two/f.txt': 'two\n' };
const shell = (cwd, script) => execSync(`set -e\n${script}`, { cwd, encoding: 'latin1', stdio: 'pipe' });
const everyObject = (cwd) => shell(cwd, 'git cat-file --batch-all-objects --batch; git ls-files; git reflog --all');
const slots = (state) => readdirSync(join(state, 'workspaces/slots'));

describe('capture', () => {
  test('every kind of change arrives byte for byte in a scored tree, a patch and a checkpoint', async () => {
    const place = scratchRepository({ ...FILES, old: 'moves\n', file: 'f\n', link: 'l\n', gone: 'g\n' });
    const { repo, state, repository, vault, head, base, lease, capture } = await openCampaign(place);
    const before = usersData(repo);
    const { path } = await lease('unit');
    shell(
      path,
      String.raw`
      printf '\0\377\1' > binary; printf 'caf\351\n' > latin1; printf 'a\r\nb\r\n' > crlf; printf '$Id: x $' > ident
      printf x > "$(printf 'name\351')"; printf x > '-dash *"é'; printf x > "$(printf 'line\nbreak')"; : > empty
      printf '#!/bin/sh\n' > run; chmod +x run a.txt; mv old new; rm gone link; ln -s a.txt link
      rm file; mkdir file; echo in > file/in; rm -r one; echo flat > one
      echo '* text=auto eol=lf ident' > .gitattributes`,
    );
    writeFiles(path, { 'notes.md': '```js\ncode\n```\n' });
    const written = fingerprint(path);
    const tree = await capture('unit');
    writeFiles(path, { binary: 'rewritten after the freeze' });

    expect(fingerprint((await lease('score', { tree })).path)).toEqual(written);
    expect(await vault.diff(base, tree)).toContainEqual(expect.objectContaining({ path: 'link', opaque: true }));
    const { commit } = await repository.checkpoint(
      {
        branch: 'campaign/c',
        parent: head,
        tree,
        message: 'm',
        tag: null,
      },
      new AbortController().signal,
    );
    expect(git(repo, 'rev-parse', `${commit}^{tree}`)).toBe(tree);
    expect(usersData(repo)).toEqual(before);
    await vault.writePatch(base, tree, join(state, 'evidence/winner.patch'));
    git(repo, 'apply', '--cached', join(state, 'evidence/winner.patch'));
    expect(git(repo, 'write-tree')).toBe(tree);
  });

  test('work is captured when a unit commits, branches, stashes, plants config or deletes .git', async () => {
    const { vault, workspaces, base, lease, changed } = await openCampaign(scratchRepository(FILES));
    const { path } = await lease('k');
    shell(
      path,
      `git switch -qc mine; echo bbbb > a.txt; git commit -qam mine; echo x > one/f.txt; git stash -q
      echo new > new.txt; mkdir build; echo x > build/out; git config core.fsmonitor 'touch planted; :'`,
    );
    expect(await workspaces.changedPaths('k')).toEqual([
      { path: 'a.txt', bytes: 5 },
      { path: 'new.txt', bytes: 4 },
    ]);
    rmSync(join(path, '.git'), { recursive: true });
    expect(await changed('k')).toEqual(['a.txt', 'new.txt']);
    expect(await vault.diff(base, await workspaces.freeze('k', ['new.txt']))).toMatchObject([{ path: 'new.txt' }]);
  });

  test('nested repositories, pipes, linked parents and closed folders neither hang nor escape', async () => {
    const place = scratchRepository(FILES);
    const outside = join(place.folder, 'outside');
    const { vault, workspaces, lease, changed, capture } = await openCampaign(place);
    const { path } = await lease('k');
    const clean = fingerprint(path);
    shell(
      path,
      `git init -q nested; echo n > nested/n; mkfifo pipe two/.gitignore; rm a.txt; mkfifo a.txt
      mv one ../../../../../outside; ln -s ../../../../../outside one; mkdir closed; echo c > closed/c; chmod 0 closed/c closed`,
    );
    expect(await changed('k')).toEqual(['a.txt', 'closed/c', 'nested/n', 'one', 'one/f.txt']);
    expect(await vault.list(await capture('k'))).toEqual(['.gitignore', 'closed/c', 'nested/n', 'one', 'two/f.txt']);
    expect(await vault.list(await workspaces.freeze('k', ['one/f.txt', '../index']))).not.toContain('one/f.txt');
    expect(fingerprint((await lease('k')).path)).toEqual(clean);
    expect(read(outside, 'f.txt')).toBe('one\n');
  });
});

test('ten identical large changes to a commit with no files are frozen side by side', async () => {
  const place = scratchRepository();
  git(place.repo, 'rm', '-q', 'a.txt');
  git(place.repo, 'commit', '-qm', 'Empty');
  const { vault, lease, capture } = await openCampaign(place);
  const files = Object.fromEntries(Array.from({ length: 120 }, (_, index) => [`f${index}`, `${index}`]));
  const keys = [...'0123456789'];
  for (const { path } of await Promise.all(keys.map((key) => lease(key)))) writeFiles(path, files);
  const trees = new Set(await Promise.all(keys.map(capture)));
  expect(trees.size).toBe(1);
  expect(await vault.list([...trees][0])).toHaveLength(120);
});

describe('blindness', () => {
  test("a unit finds no rival's work, no held-out test and nothing of the user's history", async () => {
    const place = scratchRepository({ ...FILES, 'held/secret.test': 'SECRET test\n' });
    const { repo, folder } = place;
    writeFiles(repo, { 'a.txt': 'SECRET stash\n' });
    git(repo, 'stash');
    writeFiles(repo, { 'loose/u.test': 'SECRET untracked\n' });
    writeFiles(folder, { 'outside/one/o.test': 'SECRET outside\n' });
    const { vault, workspaces, base, lease, capture } = await openCampaign(place);
    const overlays = [];
    for (const path of ['repo/held', 'repo/loose', 'outside']) {
      overlays.push(await vault.importHoldout(join(folder, path), base));
    }
    const without = overlays.map(({ path }) => path);
    expect(without).toEqual(['held', 'loose', '']);
    await lease('hides-nothing');
    workspaces.release('hides-nothing');

    const { path } = await lease('rival', { without });
    shell(path, 'echo SECRET > a.txt; mkdir held; echo planted > held/conftest; git add -A; git commit -qm SECRET');
    const tree = await capture('rival');
    expect(await vault.diff(base, tree)).toMatchObject([{ path: 'a.txt' }]);
    await lease('rival', { tree, overlays });
    const scored = ['held/secret.test', 'loose/u.test', 'one/o.test', 'one/f.txt'].map((file) => read(path, file));
    expect(scored).toEqual(['SECRET test\n', 'SECRET untracked\n', 'SECRET outside\n', 'one\n']);
    workspaces.release('rival');

    expect((await lease('unit', { without })).path).toBe(path);
    expect(everyObject(path) + shell(path, 'grep -ra "" .')).not.toMatch(/SECRET|secret\.test|[ou]\.test/);
    expect(shell(path, 'git status --short; git rev-list --all --count; git fsck')).toBe('1\n');
  });

  test('a candidate shows as uncommitted changes, and a later input as the one commit', async () => {
    const { lease, amend, changed } = await openCampaign(scratchRepository(FILES));
    const tree = await amend({ 'a.txt': 'bbbb\n', 'new.txt': 'n\n', 'one/f.txt': null });
    const { path } = await lease('k', { tree });
    expect(shell(path, 'git status --short')).toBe(' M a.txt\n D one/f.txt\n?? new.txt\n');
    expect(await changed('k')).toEqual([]);
    await lease('k', { input: tree, tree });
    expect(shell(path, 'git status --short; git show HEAD:a.txt HEAD:two/f.txt')).toBe('bbbb\ntwo\n');
  });
});

describe('the pool', () => {
  test('nothing that an occupant did reaches the next one', async () => {
    const setup =
      'mkdir -p deps/p/lib deps/q/lib; echo p > deps/p/lib/i; echo q > deps/q/lib/i; ln -s ../one deps/link';
    const { lease } = await openCampaign(scratchRepository(FILES), { setup });
    const swap = (a, b) => `mv ${a} t; mv ${b} ${a}; mv t ${b}`;
    const forge = (file, text) => `touch -r ${file} .git/t; echo ${text} > ${file}; touch -r .git/t ${file}`;
    const deeds = [
      forge('a.txt', 'evil'),
      forge('deps/p/lib/i', 'e'),
      swap('one', 'two'),
      swap('deps/p', 'deps/q'),
      'mkdir -p build/deep one/empty; echo x > build/deep/out',
      'chmod 400 a.txt; chmod 700 two deps/q',
      'chmod 500 deps/p/lib',
      'git init -q one; git commit -q --allow-empty -m left',
      'mv deps/p one/p',
      'mv two deps/two; ln -s deps/two two',
      'rm -r deps',
      'rm deps/q/lib/i deps/link',
      'ln -f one/f.txt deps/q/lib/i',
      'here=$PWD; cd ..; mv "$here" "$(mktemp -d ./moved.XXXXXX)"; ln -s . "$here"; exit',
    ];
    const clean = fingerprint((await lease('k')).path);
    const property = fc.asyncProperty(fc.shuffledSubarray(deeds, { maxLength: 5 }), async (done) => {
      shell((await lease('k')).path, ['set +e', ...done, 'true'].join('\n'));
      const { path } = await lease('k');
      expect(fingerprint(path)).toEqual(clean);
      expect(git(path, 'log', '--all', '--reflog', '--format=%s')).toBe('Input');
    });
    await fc.assert(property, { seed: 1, numRuns: deeds.length + 8, examples: deeds.map((deed) => [[deed]]) });
  });

  test('it grows on demand, frees by prefix, and prefers the slot that has the tree', async () => {
    const { state, workspaces, lease, amend } = await openCampaign(scratchRepository(FILES));
    const tree = await amend({ 'a.txt': 'b' });
    const [, second, other] = await Promise.all([lease('r/1/01'), lease('r/1/02', { tree }), lease('r/10')]);
    workspaces.release('r/1');
    expect(['r/1/01', 'r/10'].map(workspaces.find)).toEqual([undefined, other]);
    expect(await lease('next', { tree })).toEqual(second);
    expect(slots(state)).toHaveLength(3);
  });

  test('a restart finds leases, drops half-prepared slots, and rebuilds a deleted pool', async () => {
    const place = scratchRepository(FILES);
    const first = await openCampaign(place);
    const [kept, torn] = await Promise.all([first.lease('kept'), first.lease('torn')]);
    writeFiles(kept.path, { 'a.txt': 'work\n' });
    writeFileSync(join(kept.path, '../index.lock'), '');
    writeFileSync(join(torn.path, '../contents.json'), '{"bo');

    const second = await openCampaign(place);
    expect(['kept', 'torn'].map(second.workspaces.find)).toEqual([kept, undefined]);
    const tree = await second.capture('kept');
    expect(await second.capture('kept')).toBe(tree);
    expect(read((await second.lease('kept')).path, 'a.txt')).toBe('aaaa\n');
    expect(existsSync(torn.path)).toBe(false);

    rmSync(join(place.state, 'workspaces'), { recursive: true });
    expect(read((await (await openCampaign(place)).lease('kept', { tree })).path, 'a.txt')).toBe('work\n');
  });
});
