import { existsSync, renameSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import type { ProgramOptions, ProgramResult, Programs } from '../processes/programs.ts';
import { writeGitFolder } from './git-folder.ts';
import { quote, toRaw } from './raw-path.ts';

const CONFIG = `[core]
bare = true
fsync = objects,pack-metadata
fsyncMethod = batch
excludesFile = /dev/null
attributesFile = /dev/null
protectNTFS = false
looseCompression = 1
[pack]
compression = 1
window = 0
`;

export const ISOLATION = {
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_ATTR_NOSYSTEM: '1',
  GIT_LITERAL_PATHSPECS: '1',
};

/** A bare repository that the campaign owns. Git runs in it with no user or system configuration. */
export interface PrivateStore {
  folder: string;
  /** Makes it unless it exists, with the hash function of `sampleId`. */
  create(sampleId: string): void;
  git(args: string[], options?: ProgramOptions): Promise<Buffer>;
  /** For commands that print one id. */
  line(args: string[], options?: ProgramOptions): Promise<string>;
  attempt(args: string[], options?: ProgramOptions): Promise<ProgramResult>;
}

export const openVaultStore = (state: string, programs: Programs): PrivateStore =>
  openPrivateStore(resolve(state, 'git/vault'), programs);

export function openPrivateStore(folder: string, programs: Programs): PrivateStore {
  const isolated = (options?: ProgramOptions): ProgramOptions => ({
    cwd: folder,
    ...options,
    env: {
      GIT_DIR: folder,
      ...ISOLATION,
      ...options?.env,
    },
  });
  const git: PrivateStore['git'] = (args, options) => programs.run(['git', ...args], isolated(options));
  return {
    folder,
    create(sampleId) {
      if (existsSync(folder)) return;
      const draft = `${folder}.draft`;
      rmSync(draft, { recursive: true, force: true });
      writeGitFolder(draft, { sampleId, config: CONFIG, durable: true });
      renameSync(draft, folder);
    },
    git,
    line: async (args, options) => (await git(args, options)).toString().trim(),
    attempt: (args, options) => programs.attempt(['git', ...args], isolated(options)),
  };
}

/** Lets one command read another repository's objects, and nothing else of it. */
export const borrowing = (objects: string): ProgramOptions => ({
  env: { GIT_ALTERNATE_OBJECT_DIRECTORIES: quote(toRaw(objects)) },
});
