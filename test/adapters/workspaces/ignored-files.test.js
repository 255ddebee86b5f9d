import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { git, writeFiles } from '../../support/scratch.js';
import { openClones, read, scratchRepository, shell } from '../git/fixture.js';

const FILES = { '.gitignore': '.env*\ndata/\nlink\n', 'api/a.txt': 'a\n', 'held/case': 'held\n' };

test.each([
  ['the default one', 'config/git/ignore', 'true'],
  ['core.excludesFile', 'mine', 'git config core.excludesFile "~/mine"'],
])("the user's ignore files decide what a candidate is, with %s", async (_, file, configure) => {
  const place = scratchRepository({ '.gitignore': '!wanted.pyc\n' });
  writeFiles(place.folder, { [file]: '*.pyc\n*.log', 'repo/.git/info/exclude': '*.orig\n!kept.log\n' });
  shell(place.repo, configure);
  const env = { HOME: place.folder, XDG_CONFIG_HOME: join(place.folder, 'config') };
  const { lease, changed } = await openClones(place, { env });
  const { path } = await lease('k');

  shell(path, 'touch a.pyc a.orig a.log kept.log wanted.pyc');

  expect(await changed('k')).toEqual(['kept.log', 'wanted.pyc']);
  expect(git(path, 'status', '--short')).toBe('?? kept.log\n?? wanted.pyc');
});

test('included files are frozen, reach setup and each occupant, and are in no candidate or commit', async () => {
  const place = scratchRepository(FILES);
  writeFiles(place.repo, {
    'api/.env': 'one\n',
    'api/.env.test': 'two\n',
    'data/deep/rows': 'rows\n',
    '.env': 'top\n',
  });
  const options = { folder: 'api', include: ['.env*', '../data/'], setup: 'cp api/.env seen' };
  const { vault, base, workspaces, lease, changed } = await openClones(place, options);
  const { path } = await lease('k');
  writeFiles(place.repo, { 'api/.env': 'later\n' });
  const show = 'cat api/.env api/.env.test data/deep/rows seen; git status --short; test ! -e .env';
  expect(shell(path, show)).toBe('one\ntwo\nrows\none\n');

  shell(path, 'echo mine > api/.env; rm -r data; : > .gitignore');
  expect(await changed('k')).toEqual(['.gitignore']);
  const tree = await workspaces.freeze('k', ['.gitignore', 'api/.env']);
  expect(await vault.diff(base, tree)).toMatchObject([{ path: '.gitignore' }]);

  const resumed = await openClones(place, options);
  expect(shell((await resumed.lease('k', { tree, isCommitted: true })).path, show)).toBe('one\ntwo\nrows\none\n');
  expect(git(path, 'rev-parse', 'HEAD^{tree}')).toBe(tree);
  const next = await openClones(place, { ...options, id: 'second' });
  expect(read((await next.lease('k')).path, 'seen')).toBe('later\n');
});

test.each([
  ['missing', /"missing" matches nothing/],
  ['api/a.txt', /is tracked/],
  ['draft', /no file that Git ignores/],
  ['../outside', /outside the checkout/],
  ['/outside', /outside the checkout/],
  ['l*', /outside the checkout/],
  ['**/.env', /held-out tests, at held\/.env/],
  ['data', /257 MiB. The limits are 10000 files and 256 MiB/],
])('the include entry %s is refused', async (entry, message) => {
  const place = scratchRepository(FILES);
  shell(place.repo, 'mkdir data; touch draft ../outside held/.env data/large; ln -s ../outside link');
  truncateSync(join(place.repo, 'data/large'), 257 * 2 ** 20);
  const { lease } = await openClones(place, { include: [entry], holdouts: [join(place.repo, 'held')] });

  await expect(lease('k')).rejects.toMatchObject({ code: 'BAD_PLAN', message: expect.stringMatching(message) });
});

test('what the checkout ignores is listed from its top, with folders as one entry', async () => {
  const place = scratchRepository(FILES);
  const paths = ['.env', 'api/.env.é', 'data/a/b', 'data/c', 'new/.env', 'new/file', 'only/.env'];
  writeFiles(place.repo, Object.fromEntries(paths.map((path) => [path, 'x'])));
  const { repository } = await openClones({ ...place, repo: join(place.repo, 'api') });

  expect(await repository.ignoredPaths()).toEqual(['.env', 'api/.env.é', 'data/', 'new/.env', 'only/.env']);
});
