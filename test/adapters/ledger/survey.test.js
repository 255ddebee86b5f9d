import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, renameSync, rmSync, statSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { survey } from '../../../adapters/ledger/survey.ts';
import { numericProject } from '../../support/numeric.js';
import { git } from '../../support/scratch.js';

const OTHER = 'lib/other.txt';
const NAMES_OTHER = /outside scope_files: "lib\/other\.txt"/;

const CHANGES = {
  'a line ending that Git normalises': [
    NAMES_OTHER,
    (root, path) => {
      git(root, 'config', 'core.autocrlf', 'true');
      writeFileSync(path, 'one\r\ntwo\r\n');
      expect(git(root, 'diff')).toBe('');
    },
  ],
  'an edit that keeps size and time': [
    NAMES_OTHER,
    (_, path) => {
      const { atime, mtime } = statSync(path);
      writeFileSync(path, 'one\ntwx\n');
      utimesSync(path, atime, mtime);
    },
  ],
  'an executable bit that Git ignores': [
    NAMES_OTHER,
    (root, path) => {
      git(root, 'config', 'core.fileMode', 'false');
      chmodSync(path, 0o755);
    },
  ],
  'a deletion': [NAMES_OTHER, (_, path) => rmSync(path)],
  'a new commit': [/HEAD moved/, (root) => git(root, 'commit', '--allow-empty', '-qm', 'More')],
  'a change to the index': [/Git index/, (root) => git(root, 'update-index', '--chmod=+x', OTHER)],
  'assume-unchanged': [
    /other\.txt" is marked assume-unchanged/,
    (root) => git(root, 'update-index', '--assume-unchanged', OTHER),
  ],
  'skip-worktree': [
    /other\.txt" is marked skip-worktree/,
    (root) => git(root, 'update-index', '--skip-worktree', OTHER),
  ],
  'a submodule': [
    /"vendor" is a submodule/,
    (root) => git(root, 'update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},vendor`),
  ],
  'a pipe in place of a file': [
    /not a regular file/,
    (_, path) => {
      rmSync(path);
      execFileSync('mkfifo', [path]);
    },
  ],
  'a symlinked ancestor': [
    /"lib" is a symlink ancestor/,
    (root) => {
      renameSync(join(root, 'lib'), join(root, 'moved'));
      symlinkSync('moved', join(root, 'lib'));
    },
  ],
};

test.each(Object.keys(CHANGES))('%s stops an attempt from being recorded', async (name) => {
  const [cause, change] = CHANGES[name];
  const project = numericProject();
  await project.init();
  await project.begin();
  change(project.root, join(project.root, OTHER));
  await project.refuses(() => project.finish(90, 'kept'), cause);
  await project.refuses(() => project.finish(100, 'reverted'), cause);
  await project.refuses(() => project.measure(), cause);
});

test('a link is bound by its target, and never followed', async () => {
  const { root, home } = numericProject();
  const link = join(root, 'link');
  const identity = async () => (await survey(root)).files.get('link');
  symlinkSync('../outside', link);
  git(root, 'add', 'link');
  const broken = await identity();
  mkdirSync(join(home, 'outside'));
  expect(await identity()).toBe(broken);
  rmSync(link);
  symlinkSync('../elsewhere', link);
  expect(await identity()).not.toBe(broken);
});

test.skipIf(process.platform !== 'linux')(
  'the last byte of a large file counts, under a name that is not UTF-8',
  async () => {
    const { root } = numericProject();
    const path = Buffer.concat([Buffer.from(`${root}/`), Buffer.from('caf\xe9\n.bin', 'latin1')]);
    const bytes = Buffer.alloc(2 ** 21 + 1);
    writeFileSync(path, bytes);
    git(root, 'add', '-A');
    const before = await survey(root);
    writeFileSync(path, bytes.fill(1, 2 ** 21));
    expect((await survey(root)).files).not.toEqual(before.files);
  },
);
