import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { fastTemporaryFolder } from './test/support/temporary-folder.js';

const shared = { testTimeout: 180_000, hookTimeout: 180_000, setupFiles: ['test/support/no-real-models.js'] };

const local = {
  ...shared,
  // Node reads those certificates at each start, which doubles its time.
  env: { TMPDIR: fastTemporaryFolder(), NODE_EXTRA_CA_CERTS: '' },
};

/** Their tests run whole campaigns, or many sandboxes, which takes seconds each. */
const SLOW = [
  'test/end-to-end/*.test.js',
  'test/actors/commander/red-base.test.js',
  'test/actors/prompts/*.test.js',
  'test/actors/proving/{forgery-*,hidden-doctests,raised-skips}.test.js',
  'test/adapters/{cli,wiring}/*.test.js',
  'test/adapters/sandbox/login-keeper.test.js',
  'test/adapters/workspaces/{confined-setup,forms}.test.js',
  'test/reference/{contract,workflow}.test.js',
  'test/upgrades/{editing,other-runs,resuming}.test.js',
];

export default defineConfig({
  test: {
    // Tests spend much of their time waiting for other processes.
    maxWorkers: availableParallelism() + 1,
    globalSetup: ['test/support/build.js'],
    projects: [
      {
        test: {
          ...local,
          name: 'main',
          // Loading the source anew takes a second for each file. A hook that a helper adds must be in a setup file.
          isolate: false,
          setupFiles: [...shared.setupFiles, 'test/support/no-user-git.js'],
          include: ['test/**/*.test.js'],
          exclude: [...SLOW, 'test/{real-clis,packaging,toolchains}/**', '**/node_modules/**'],
        },
      },
      { test: { ...local, name: 'slow', include: SLOW } },
      { test: { ...shared, name: 'packaging', include: ['test/packaging/*.test.js'], testTimeout: 600_000 } },
      { test: { ...shared, name: 'toolchains', include: ['test/toolchains/*.test.js'], testTimeout: 600_000 } },
      { test: { ...shared, name: 'real-clis', include: ['test/real-clis/*.test.js'] } },
    ],
  },
});
