import { spawnSync } from 'node:child_process';
import { chmodSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createRepository as openRepository } from '../../../adapters/git/user-repository.ts';
import { checkoutBytes } from '../../support/rounds.js';
import { createRepository, git, scratchFolder, writeFiles } from '../../support/scratch.js';

function open(files) {
  const repo = createRepository({ 'a.txt': 'a\n', ...files });
  const repository = openRepository({ folder: repo, state: scratchFolder() });
  const parent = git(repo, 'rev-parse', 'HEAD');
  return { repo, repository, parent, take: (rest) => repository.commitChanges({ parent, without: [], ...rest }) };
}

test('every kind of uncommitted work is taken as `git add` would store it, and nothing of the checkout changes', async () => {
  const { repo, repository, parent, take } = open({
    '.gitignore': '*.log\n',
    '.gitattributes': '*.key filter=rot\n*.txt text\n',
    ...{ gone: '', 'run.sh': '', becomes: '', 'sparse/kept': '' },
  });
  git(repo, 'config', 'filter.rot.clean', 'tr a-m n-z');
  git(repo, 'config', 'core.splitIndex', 'true');
  git(repo, 'sparse-checkout', 'set', '--no-cone', '/*', '!/sparse');
  for (const path of ['gone', 'becomes']) rmSync(join(repo, path));
  writeFiles(repo, { 'a.txt': 'staged\n', 'forced.log': '', 'ignored.log': '' });
  git(repo, 'add', '-f', 'a.txt', 'forced.log');
  writeFiles(repo, { 'a.txt': 'latest\r\n', 'becomes/folder': '', '-é.key': 'abc', 'held/test.sh': '' });
  chmodSync(join(repo, 'run.sh'), 0o755);
  symlinkSync('a.txt', join(repo, 'link'));
  createRepository({ inner: '' }, join(repo, 'nested'));
  const before = checkoutBytes(repo);
  const without = [join(repo, 'held')];

  const { commit, paths, skipped } = await take({ without });

  expect(checkoutBytes(repo)).toEqual(before);
  expect([paths, skipped]).toEqual([
    ['-é.key', 'a.txt', 'becomes', 'becomes/folder', 'forced.log', 'gone', 'link', 'run.sh'],
    ['nested/'],
  ]);
  expect([git(repo, 'show', `${commit}:-é.key`), git(repo, 'cat-file', '-s', `${commit}:a.txt`)]).toEqual(['nop', '7']);
  expect(git(repo, 'ls-tree', '--format=%(objectmode)', commit, 'link', 'run.sh')).toBe('120000\n100755');
  git(repo, 'config', 'user.name', 'Another');
  expect((await take({ without, earlier: commit })).commit).toBe(commit);
  git(repo, 'gc', '-q', '--prune=now');
  expect(await repository.hasCommit(commit)).toBe(false);
  await repository.restoreChanges(commit, parent);
  expect(git(repo, 'show', `${commit}:a.txt`)).toBe('latest');
});

test.skipIf(spawnSync('git', ['lfs', 'version']).status !== 0)(
  'Git LFS stores a pointer, and installs nothing',
  async () => {
    const { repo, take } = open({ '.gitattributes': '*.bin filter=lfs -text\n' });
    git(repo, 'config', 'filter.lfs.process', 'git-lfs filter-process');
    writeFiles(repo, { 'big.bin': 'content' });
    const outsideLfs = () => Object.entries(checkoutBytes(repo)).filter(([path]) => !path.startsWith('.git/lfs/'));
    const before = outsideLfs();

    const { commit } = await take();

    expect([git(repo, 'show', `${commit}:big.bin`), outsideLfs()]).toEqual([
      expect.stringContaining('oid sha256:'),
      before,
    ]);
  },
);

test('a clean checkout gives no commit, and a failing filter or a conflict is refused', async () => {
  const { repo, parent, take } = open({ '.gitattributes': '*.key filter=seal\n' });
  expect(await take()).toMatchObject({ commit: parent, paths: [] });
  git(repo, 'config', 'filter.seal.clean', 'false');
  writeFiles(repo, { 'a.key': 'secret' });
  await expect(take()).rejects.toMatchObject({ isRefusal: true, message: expect.stringMatching(/a\.key.*seal/) });

  writeFiles(repo, { 'a.txt': 'one\n' });
  git(repo, 'stash');
  writeFiles(repo, { 'a.txt': 'two\n' });
  git(repo, 'commit', '-qam', 'Two');
  expect(() => git(repo, 'stash', 'pop')).toThrow();
  await expect(take()).rejects.toThrow(/unresolved conflicts/);
});
