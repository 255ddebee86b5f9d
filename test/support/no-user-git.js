import { beforeEach, onTestFinished, vi } from 'vitest';

beforeEach(() => {
  vi.stubEnv('GIT_CONFIG_GLOBAL', '/dev/null');
  vi.stubEnv('GIT_CONFIG_NOSYSTEM', '1');
  vi.stubEnv('XDG_CONFIG_HOME', '/dev/null');
  onTestFinished(() => vi.unstubAllEnvs());
});
