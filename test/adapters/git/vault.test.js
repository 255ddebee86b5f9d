import { rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createRepository, git, writeFiles } from '../../support/scratch.js';
import { openCampaign, read, scratchRepository, usersData } from './fixture.js';

test('an import counts the files, and needs the repository no longer', async () => {
  const { repo, vault, head, base } = await openCampaign(scratchRepository({ 'a.txt': 'abc', 'd/é.txt': 'de' }));
  expect(await vault.importCommit(head)).toEqual({ tree: git(repo, 'rev-parse', 'HEAD^{tree}'), files: 2, bytes: 5 });
  rmSync(repo, { recursive: true });
  expect(await vault.list(base)).toEqual(['a.txt', 'd/é.txt']);
  expect(String(await vault.read(base, 'd/é.txt'))).toBe('de');
  for (const path of ['missing', 'd', '../a.txt', '']) expect(await vault.read(base, path)).toBeUndefined();
  await expect(vault.read('1'.repeat(40), 'a.txt')).rejects.toMatchObject({ code: 'INFRASTRUCTURE_FAILED' });
});

test('a diff tells lines from what lines cannot show, whatever the files say', async () => {
  const files = { edit: '-- a\nkeep\n', gone: 'x\n', mode: 'x\n', open: 'last', '.gitattributes': '* binary\n' };
  const { vault, base, amend } = await openCampaign(scratchRepository(files));
  const edited = await amend({
    binary: 'a\0b',
    edit: 'keep\n++ b\ndiff --git a/x b/x\n',
    gone: null,
    open: 'last\nmore\n',
    windows: '\uFEFF#error\r\n',
  });
  const tree = await vault.amend(edited, { mode: { bytes: Buffer.from('x\n'), executable: true } });
  expect((await vault.diff(base, tree)).map(Object.values)).toEqual([
    ['binary', 'added', true, [], 0],
    ['edit', 'modified', false, ['++ b', 'diff --git a/x b/x'], 1],
    ['gone', 'deleted', false, [], 1],
    ['mode', 'modified', true, [], 0],
    ['open', 'modified', false, ['more'], 0],
    ['windows', 'added', false, ['#error'], 0],
  ]);
  expect(await vault.diff(base, base)).toEqual([]);
});

test('any name and any bytes come back as they went in', async () => {
  const { vault, base, amend } = await openCampaign(scratchRepository());
  const name = fc.stringOf(fc.constantFrom(...'a "\'\\\n\t*:-é😀'), { minLength: 1, maxLength: 6 });
  const property = fc.asyncProperty(name, fc.uint8Array(), async (path, bytes) => {
    const tree = await vault.amend(base, { [path]: { bytes, executable: false } });
    expect(new Uint8Array(await vault.read(tree, path))).toEqual(bytes);
    expect(await vault.diff(base, tree)).toMatchObject([{ path, kind: 'added' }]);
  });
  await fc.assert(property, { seed: 1, numRuns: 15 });
  for (const path of ['../x', '/x', 'a/.git/config']) {
    await expect(amend({ [path]: 'x' })).rejects.toMatchObject({ code: 'BAD_INPUT' });
  }
});

test('a holdout that is missing or is the whole repository is refused', async () => {
  const { repo, vault, base } = await openCampaign(scratchRepository());
  for (const folder of [repo, join(repo, '..'), join(repo, 'missing'), join(repo, 'a.txt')]) {
    await expect(vault.importHoldout(folder, base)).rejects.toMatchObject({ code: 'BAD_PLAN' });
  }
});

test('submodules are laid out from local copies and stay links, or are refused with the command to run', async () => {
  const place = scratchRepository();
  const { repo, folder } = place;
  const submodule = (cwd, ...args) => git(cwd, '-c', 'protocol.file.allow=always', 'submodule', '-q', ...args);
  const library = createRepository({ 'lib.txt': 'lib\n' }, join(folder, 'library'));
  submodule(library, 'add', createRepository({ 'inner.txt': 'inner\n' }, join(folder, 'inner')), 'inner');
  git(library, 'commit', '-qm', 'Nest');
  submodule(repo, 'add', library, 'vendor/lib');
  submodule(repo, 'update', '--init', '--recursive');
  git(repo, 'commit', '-qm', 'Vendor');
  submodule(repo, 'deinit', '-f', '--all');
  const before = usersData(repo);

  const { vault, base, lease, capture } = await openCampaign(place);
  const { path } = await lease('k');
  expect(read(path, 'vendor/lib/inner/inner.txt')).toBe('inner\n');
  expect(git(path, 'status', '--short')).toBe('');
  writeFiles(path, { 'a.txt': 'new\n', 'vendor/lib/lib.txt': 'patched\n' });
  expect(await vault.diff(base, await capture('k'))).toMatchObject([{ path: 'a.txt' }]);
  expect(usersData(repo)).toEqual(before);

  git(folder, 'clone', '-q', repo, 'fresh');
  await expect(openCampaign({ repo: join(folder, 'fresh'), state: join(folder, 'other') })).rejects.toMatchObject({
    code: 'BAD_REPOSITORY',
    message: expect.stringContaining('git submodule update --init --recursive'),
  });
});
