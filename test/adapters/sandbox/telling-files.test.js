import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { tellingFilesIn } from '../../../adapters/sandbox/files/telling-files.ts';
import { stamp } from '../../../adapters/workspaces/scrub.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.js';

test('only regular files count', () => {
  const folder = scratchFolder();
  writeFiles(folder, { 'go.mod': '', 'notes.md': '' });
  symlinkSync('go.mod', join(folder, 'go.sum'));
  mkdirSync(join(folder, 'pom.xml'));
  expect([tellingFilesIn(folder), tellingFilesIn(join(folder, 'missing'))]).toEqual([['go.mod'], []]);
});

test('a change is seen at once, and also long after the last one', async () => {
  const folder = scratchFolder();
  expect(tellingFilesIn(folder)).toEqual([]);
  writeFiles(folder, { 'go.mod': '' });
  expect(tellingFilesIn(folder)).toEqual(['go.mod']);

  vi.setSystemTime(Date.now() + 60_000);
  onTestFinished(() => vi.useRealTimers());
  expect(tellingFilesIn(folder)).toEqual(['go.mod']);
  await stamp({ stamp: join(scratchFolder(), 'stamp') });
  rmSync(join(folder, 'go.mod'));
  expect(tellingFilesIn(folder)).toEqual([]);
});
