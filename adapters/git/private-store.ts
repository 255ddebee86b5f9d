import { existsSync, renameSync, rmSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { createRecent } from '../../actors/host/recent.ts';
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

const RECALLED_BYTES = 32 * 2 ** 20;
const LEAST_ANSWER_BYTES = 4096;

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
  /** For commands that read only objects named by their ids, so that an answer holds for good. Callers share its bytes. */
  recall(args: string[], input?: string): Promise<Buffer>;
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
  const answers = createRecent<Buffer>(RECALLED_BYTES, ({ length }) => Math.max(length, LEAST_ANSWER_BYTES));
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
    recall: (args, input) => answers([args, input], () => git(args, { input })),
    line: async (args, options) => (await git(args, options)).toString().trim(),
    attempt: (args, options) => programs.attempt(['git', ...args], isolated(options)),
  };
}

/** Lets one command read the objects of other repositories, and nothing else of them. */
export const borrowing = (...folders: string[]): ProgramOptions => ({
  env: { GIT_ALTERNATE_OBJECT_DIRECTORIES: folders.map((objects) => quote(toRaw(objects))).join(delimiter) },
});
