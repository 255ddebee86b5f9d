import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { fastTemporaryFolder } from './test/support/temporary-folder.js';

const shared = { testTimeout: 180_000, hookTimeout: 180_000, setupFiles: ['test/support/no-real-models.js'] };

export default defineConfig({
  test: {
    // Tests spend much of their time waiting for other processes.
    maxWorkers: availableParallelism() + 1,
    globalSetup: ['test/support/build.js'],
    projects: [
      {
        test: {
          ...shared,
          name: 'main',
          // Node reads those certificates at each start, which doubles its time.
          env: { TMPDIR: fastTemporaryFolder(), NODE_EXTRA_CA_CERTS: '' },
          include: ['test/**/*.test.js'],
          exclude: ['test/real-clis/**', 'test/packaging/**', 'test/toolchains/**', '**/node_modules/**'],
        },
      },
      { test: { ...shared, name: 'packaging', include: ['test/packaging/*.test.js'], testTimeout: 600_000 } },
      { test: { ...shared, name: 'toolchains', include: ['test/toolchains/*.test.js'], testTimeout: 600_000 } },
      { test: { ...shared, name: 'real-clis', include: ['test/real-clis/*.test.js'] } },
    ],
  },
});
