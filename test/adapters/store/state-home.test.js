import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { campaignsFolder, findCampaign } from '../../../adapters/store/state-home.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.js';

test('a file is no campaign, and hides none that is beside it', () => {
  vi.stubEnv('XDG_STATE_HOME', scratchFolder());
  onTestFinished(() => vi.unstubAllEnvs());
  const repo = scratchFolder();
  const folder = campaignsFolder(repo);
  writeFiles(folder, { 'notes.txt': 'a', 'sums/snapshot.json': '{}' });

  expect(findCampaign({ repo })).toBe(join(folder, 'sums'));
  expect(() => findCampaign({ state: join(folder, 'notes.txt') })).toThrow('There is no campaign in');
});
