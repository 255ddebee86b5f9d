import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { forgetIfStarved } from '../../../adapters/worker/starved-runs.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.js';

function judge(folder, stderr) {
  writeFiles(folder, { stdout: '', stderr });
  const job = { stdoutPath: join(folder, 'stdout'), stderrPath: join(folder, 'stderr') };
  return [forgetIfStarved(folder, { job }, false), existsSync(job.stderrPath)];
}

test('a red run that nobody watched is forgotten if it tells of a full disk, but not for ever', () => {
  const folder = scratchFolder();
  expect(judge(folder, 'expected 2, got 3')).toEqual([false, true]);
  const verdicts = [1, 2, 3, 4].map(() => judge(folder, 'ld: No space left on device'));
  expect(verdicts).toEqual([...Array(3).fill([true, false]), [false, true]]);
});
