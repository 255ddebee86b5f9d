import type { Programs } from '../processes/programs.ts';
import type { RawPath } from './raw-path.ts';
import { personalEnvironment } from './user-git.ts';

/** Reads the user's repository with their settings. Answers keep every byte. */
export interface CheckoutReader {
  root: string;
  /** What the user's own Git would run with. */
  env: Record<string, string>;
  /** Throws Git's message on any non-zero exit. */
  ask(...args: string[]): Promise<RawPath>;
  /** Empty on a non-zero exit. */
  probe(...args: string[]): Promise<RawPath>;
}

const FLAGS = ['--no-optional-locks', '--no-replace-objects', '-c', 'core.fsmonitor=false'];

export function openCheckoutReader(programs: Programs, root: string, given?: NodeJS.ProcessEnv): CheckoutReader {
  const env = personalEnvironment({ ...process.env, ...given });
  const options = { cwd: root, env };
  return {
    root,
    env,
    ask: async (...args) => (await programs.run(['git', ...FLAGS, ...args], options)).toString('latin1'),
    async probe(...args) {
      const { ok, stdout } = await programs.attempt(['git', ...FLAGS, ...args], options);
      return ok ? stdout.toString('latin1') : '';
    },
  };
}

export const linesIn = (answer: RawPath): RawPath[] => answer.split('\n').filter(Boolean);
export const recordsIn = (answer: RawPath): RawPath[] => answer.split('\0').slice(0, -1);
