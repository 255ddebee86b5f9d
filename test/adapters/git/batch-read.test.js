import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { git } from '../../support/scratch.js';
import { openCampaign, scratchRepository } from './fixture.js';

test('a batch gives the plain files that were asked for, whatever they hold', async () => {
  const place = scratchRepository({
    'a\né': '\n\0\n',
    big: 'x'.repeat(2 ** 20 + 1),
    empty: '',
    other: 'o',
    run: 'no end',
  });
  symlinkSync('run', join(place.repo, 'link'));
  chmodSync(join(place.repo, 'run'), 0o755);
  git(place.repo, 'add', '-A');
  git(place.repo, 'commit', '-qm', 'More');
  const { vault, base } = await openCampaign(place);
  const files = await vault.readFiles(base, ['a\né', 'big', 'empty', 'link', 'missing', 'run'], 2 ** 20);
  expect(files.map(({ path, bytes, executable }) => [path, String(bytes), executable])).toEqual([
    ['a\né', '\n\0\n', false],
    ['empty', '', false],
    ['run', 'no end', true],
  ]);
  expect(await vault.readFiles(base, [])).toEqual([]);
});
