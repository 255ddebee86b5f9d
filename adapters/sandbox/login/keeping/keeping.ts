export type TokenOwner = 'claude' | 'codex';

/** One of the user's commands that prints a credential. */
export interface Helper {
  /** What the user calls it, and the name of the file that holds its output. */
  name: string;
  argv: string[];
  cwd: string;
  /** How long its output is good for. */
  lifeMs: number;
}

/** The user's token file, and the program that can refresh it. */
export interface Renewal {
  owner: TokenOwner;
  path: string;
  program: string;
}

/** Plain data, for the sidecar. */
export interface Keeping {
  /** Where the job's credentials are kept, outside the sandbox. It does not exist yet. */
  folder: string;
  /** The job's output, which tells when its backend refuses it. */
  outputPath: string;
  /** The user's own environment, for what runs outside. */
  env: NodeJS.ProcessEnv;
  helpers: Helper[];
  renewal?: Renewal;
}

export const TOKENS_NAME = 'tokens.json';
