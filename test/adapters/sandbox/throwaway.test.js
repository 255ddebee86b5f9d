import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { discardThrowaways } from '../../../adapters/sandbox/files/throwaway.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.js';

test('a link is not followed, even one with the name that a folder beside it has as text', async () => {
  const [job, outside] = [scratchFolder(), scratchFolder()];
  const root = join(job, 'throwaway-a');
  const files = Object.fromEntries(Array.from({ length: 20 }, (_, index) => [`file-${index}`, '']));
  writeFiles(outside, files);
  mkdirSync(root);
  for (let index = 0; index < 20; index++) {
    mkdirSync(Buffer.concat([Buffer.from(`${root}/${index}`), Buffer.from([0x80])]));
    symlinkSync(outside, `${root}/${index}\uFFFD`);
  }

  await discardThrowaways(job);

  expect(readdirSync(outside).sort()).toEqual(Object.keys(files).sort());
});
