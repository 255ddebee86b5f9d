import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commandFromTop, globsFromTop, leavesRepository } from '../../../machines/commander/folder.ts';
import { matchPaths } from '../../../machines/round/path-patterns.ts';
import { scratchFolder } from '../../support/scratch.js';

const FOLDERS = ['packages/api', '-p', "it's $(here)", 'app/(shop)/[id]', '!new'];

test.each(FOLDERS)('a command starts in %s', (folder) => {
  const cwd = scratchFolder();
  mkdirSync(join(cwd, folder), { recursive: true });
  expect(execFileSync('sh', ['-c', commandFromTop({ folder }, 'pwd')], { cwd, encoding: 'utf8' })).toBe(
    `${join(cwd, folder)}\n`,
  );
});

test.each(FOLDERS)('globs start in %s', (folder) => {
  const isOwned = matchPaths(globsFromTop({ folder }, ['src/**/*.js', 'docs', '!src/old']));
  const paths = ['src/a/b.js', 'docs/a.md', 'src/old/b.js', 'src/a.md'];

  expect(paths.map((path) => isOwned(`${folder}/${path}`))).toEqual([true, true, false, false]);
  expect(paths.filter(isOwned)).toEqual([]);
});

test('a path may climb to the top of the repository, and no further', () => {
  expect(['../../lib', '../../../lib', '/lib'].map((glob) => leavesRepository({ folder: 'a/b' }, glob))).toEqual([
    false,
    true,
    true,
  ]);
});
