import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readPatches } from '../../../adapters/report/patches.ts';
import { createRepository, git, scratchFolder, writeFiles } from '../../support/scratch.js';

test("names and counts are Git's own, whatever the files hold", () => {
  const repo = createRepository({ 'a b/c.sql': '-- note\nkept\n' });
  writeFiles(repo, {
    'a b/c.sql': 'kept\n++ more\ndiff --git a/x b/x\n',
    'crème "\\101".txt': 'one\r\ntwo\r\n',
    'image.bin': Buffer.from([0, 1, 2]),
  });
  git(repo, 'add', '-A');
  git(repo, 'diff', '--cached', '--binary', `--output=${join(repo, 'p')}`);

  const { files, omission } = readPatches(repo, ['p']).get('p');

  expect(omission).toBeNull();
  expect(files.map(({ path, added, removed }) => [path, added, removed])).toEqual([
    ['a b/c.sql', 2, 1],
    ['crème "\\101".txt', 2, 0],
    ['image.bin', 0, 0],
  ]);
  expect(files[2].lines.at(-1)).toBe('GIT binary patch');
});

test('large patches are cut, the first ones last, and each says so', () => {
  const folder = scratchFolder();
  const names = Array.from({ length: 16 }, (_, index) => `${index}.patch`);
  const large = `diff --git a/x b/x\n@@ -0,0 +1 @@\n${`+${'x'.repeat(998)}\n`.repeat(400)}`;
  writeFiles(folder, Object.fromEntries(names.map((name) => [name, large])));

  const patches = [...readPatches(folder, names).values()];

  expect([patches[0].files[0].added, patches.at(-1).files]).toEqual([300, []]);
  for (const { omission } of patches) expect(omission).toContain('too large');
});
