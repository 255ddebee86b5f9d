import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { decidesSetup } from '../../../adapters/workspaces/manifests.ts';
import { createRepository, git } from '../../support/scratch.js';
import { openClones, read, scratchRepository, shell, usersData } from '../git/fixture.js';

const EVERYTHING = 'git cat-file --batch-all-objects --batch; git for-each-ref; cat .git/config';
const commit = (file, text, subject = text) => `echo ${text} > ${file}; git add -A; git commit -qm ${subject}`;
const refsIn = (path) => git(path, 'for-each-ref', '--format=%(refname:lstrip=1) %(subject)').split('\n');

/** On `topic`, which left `main` at "Two". `main` has moved on since. */
function branchedRepository() {
  const place = scratchRepository();
  shell(
    place.repo,
    `git tag light; ${commit('a.txt', 'Two')}; git tag -a v1.0 -m Release; git tag -a nested -m Nested v1.0
    git switch -qc other; ${commit('a.txt', 'SECRET')}; git tag unmerged
    git switch -q main; ${commit('b.txt', 'AHEAD')}
    git switch -qc topic v1.0; ${commit('a.txt', 'Three')}
    git clone -q --bare . ../remote.git; git remote add origin ../remote.git; git fetch -q
    git remote set-head origin main; git branch -qu origin/main; git remote set-url origin https://me:SECRET@localhost/r
    echo SECRET stash > a.txt; git stash -q; git tag -d nested > /dev/null`,
  );
  return place;
}

test('an agent has the ancestry, its tags and the trunk at the fork, and nothing else', async () => {
  const place = branchedRepository();
  const before = usersData(place.repo);
  const { head, lease, amend, score, workspaces } = await openClones(place);
  await score(await amend({ 'a.txt': 'SECRET rival\n' }));
  workspaces.release('score');

  const { path } = await lease('unit', { tree: await amend({ 'a.txt': 'start\n' }) });

  expect(refsIn(path)).toEqual([
    ...['heads/campaign/workspace Three', 'heads/main Two', 'heads/topic Three'],
    ...['remotes/origin/HEAD Two', 'remotes/origin/main Two', 'remotes/origin/topic Three'],
    ...['tags/light Start', 'tags/v1.0 Release'],
  ]);
  expect(git(path, 'rev-parse', 'HEAD')).toBe(head);
  expect(shell(path, 'git status --short; git fsck; git fetch -q origin; git show light:a.txt')).toBe(' M a.txt\na\n');
  expect(git(path, 'rev-parse', '--abbrev-ref', '@{upstream}')).toBe('origin/main');
  expect(shell(path, EVERYTHING)).not.toMatch(/SECRET|AHEAD/);
  expect(usersData(place.repo)).toEqual(before);
});

test('a scoring run has the input and the candidate as commits, with the same ids each time, and the true tips', async () => {
  const { vault, amend, score, lease } = await openClones(branchedRepository());
  const input = await amend({ 'first.txt': 'first\n' });
  const tree = await vault.amend(input, { 'a.txt': null, 'd/new': { bytes: Buffer.from('n\n'), executable: true } });

  const path = await score(tree, { input });

  expect(shell(path, 'git status --short; git fsck; git log -3 --format=%s; git log -1 --format=%s origin/main')).toBe(
    'Update the code\nUpdate the code\nThree\nAHEAD\n',
  );
  expect(git(path, 'rev-parse', 'HEAD^{tree}')).toBe(tree);
  expect(git(path, 'diff', '--name-status', 'main...HEAD')).toBe('D\ta.txt\nA\td/new\nA\tfirst.txt');
  expect(git(path, 'describe')).toMatch(/^v1\.0-3-g/);
  const other = await lease('again', { input, tree, isCommitted: true });
  expect(git(other.path, 'rev-parse', 'HEAD')).toBe(git(path, 'rev-parse', 'HEAD'));
  expect(shell((await lease('again', { input, tree })).path, 'git status --short')).toBe(' D a.txt\n?? d/\n');
});

test('refs are frozen for one campaign, and a repository with no remote gets an origin', async () => {
  const place = scratchRepository();
  const refsOf = async (id) => refsIn((await (await openClones(place, { id })).lease('k')).path);
  const first = await refsOf('first');
  git(place.repo, 'tag', 'later');

  expect(first).toEqual(expect.arrayContaining(['remotes/origin/HEAD Start', 'remotes/origin/main Start']));
  expect(await refsOf('first')).toEqual(first);
  expect(await refsOf('second')).toEqual([...first, 'tags/later Start']);
});

test.each([
  ['tracked', 'mkdir held; git mv old.test held', 'repo/held', ['held']],
  ['outside the repository', 'mkdir ../held; mv old.test ../held', 'held', ['']],
])('with held-out tests %s, the graph and tags stay and no old file can be read', async (_, move, at, without) => {
  const place = scratchRepository({ 'a.txt': 'a\n', 'old.test': 'SECRET\n' });
  shell(
    place.repo,
    `git tag -a v1 -m One; git tag -a v1-again -m Again v1; git tag -d v1; git switch -qc side; ${commit('b.txt', 'Side')}
    git switch -q main; ${move}; git commit -qam Hide; git merge -q --no-edit side
    git switch -qc develop; ${commit('c.txt', 'SECRET', 'Ahead')}; git switch -q main`,
  );
  const folder = join(place.folder, at);
  const { vault, base, amend, lease, score } = await openClones(place, { holdouts: [folder] });
  const graph = (path) =>
    shell(path, `git log --graph --format='%s %an %at' main develop; git describe | cut -d- -f1-3`);

  const { path } = await lease('unit', { without });
  expect(shell(path, `git fsck; git status --short; ${EVERYTHING}`)).not.toMatch(/SECRET|old\.test/);

  const tree = await amend({ 'a.txt': 'b\n' });
  const gated = await score(tree, { without });
  expect(shell(gated, EVERYTHING)).not.toMatch(/SECRET|old\.test/);
  expect(git(gated, 'diff', '--name-only', 'main...HEAD')).toBe('a.txt');
  expect(graph(await score(base, { without }))).toBe(graph(place.repo));
  const held = await score(tree, { without, overlays: [await vault.importHoldout(folder, base)] });
  expect([read(held, without[0], 'old.test'), git(held, 'status', '--short')]).toEqual(['SECRET\n', '']);
});

test('with held-out tests, a feature branch still differs from main by its own files', async () => {
  const place = scratchRepository({ 'a.txt': 'a\n', 'gone.txt': 'gone\n', 'cases.txt': 'open\nSECRET\n' });
  shell(
    place.repo,
    `git switch -qc feature; git rm -q gone.txt; echo open >cases.txt; git add -u; ${commit('new.txt', 'Feature')}
    mkdir ../held; echo '  SECRET' >../held/cases.txt`,
  );
  const { amend, lease, score } = await openClones(place, { holdouts: [join(place.folder, 'held')] });

  const gated = await score(await amend({ 'a.txt': 'b\n' }));

  expect(shell(gated, 'git fsck; git diff --name-status main...HEAD')).toBe('M\ta.txt\nD\tgone.txt\nA\tnew.txt\n');
  for (const path of [gated, (await lease('unit')).path]) expect(shell(path, EVERYTHING)).not.toMatch(/SECRET/);
});

test.each([
  ['a shallow clone', (url) => `git clone -q --depth 2 "${url}" copy`, 2],
  ['a partial clone', (url) => `git clone -q --filter=blob:none "${url}" copy`, 3],
  ['a clone without old trees', (url) => `git clone -q --filter=tree:0 "${url}" copy`, 3],
  ['a detached, linked worktree', () => 'git -C repo worktree add -q --detach ../copy', 3],
  [
    'SHA-256',
    () =>
      'git init -qb main --object-format=sha256 copy; git -C repo fast-export main | git -C copy fast-import --quiet',
    3,
  ],
])('%s gives its history, whole or flat', async (_, make, count) => {
  const { folder, repo, state } = scratchRepository();
  shell(repo, `git config uploadpack.allowFilter true; ${commit('a.txt', 'Two')}; ${commit('a.txt', 'Three')}`);
  shell(folder, `unset GIT_NO_LAZY_FETCH; ${make(pathToFileURL(repo))}`);
  const copy = join(folder, 'copy');
  const objects = git(copy, 'count-objects', '-v');

  for (const holdouts of [[], [join(folder, 'held')]]) {
    const { amend, score } = await openClones({ repo: copy, state }, { id: `${holdouts.length}`, holdouts });
    const path = await score(await amend({ 'a.txt': 'Four\n' }));
    const script = 'git fsck; git log -p > /dev/null; git rev-list --count HEAD; git diff --name-only main...HEAD';
    expect(shell(path, script)).toBe(`${count + 1}\na.txt\n`);
  }
  expect(git(copy, 'count-objects', '-v')).toBe(objects);
});

test('commits keep the links of submodules, whose files are there for a setup that updates them', async () => {
  const place = scratchRepository();
  const library = createRepository({ 'lib.txt': 'lib\n' }, join(place.folder, 'library'));
  git(place.repo, '-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', library, 'vendor/lib');
  git(place.repo, 'commit', '-qm', 'Vendor');
  const setup = 'git submodule sync; git submodule update --init --recursive; git diff --name-only main > built';
  const { amend, score } = await openClones(place, { setup });
  const tree = await amend({ 'a.txt': 'b\n' });

  const path = await score(tree, { ownBuild: true });

  expect(shell(path, 'git status --short; git diff --name-only main...HEAD; cat vendor/lib/lib.txt built')).toBe(
    'a.txt\nlib\na.txt\n',
  );
  expect(git(path, 'rev-parse', 'HEAD^{tree}')).toBe(tree);
});

test('a setup that starts in a folder names files from there', () => {
  const decides = decidesSetup(`cd 'packages/it'\\''s api'; sh ./prepare.sh ../../tools/fetch.sh`);
  const paths = ["packages/it's api/prepare.sh", 'tools/fetch.sh', 'packages/web/prepare.sh'];
  expect(paths.map(decides)).toEqual([true, true, false]);
});
