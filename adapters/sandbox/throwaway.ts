/** In memory, and gone with the job. The path is the same for every job, because build tools record it. */
export const THROWAWAY_ROOT = '/run/campaign';

/** Stand-ins for folders that a program must write to and that a job may not change. */
export interface Throwaway {
  env: Record<string, string>;
  /** Parts of the real folders to mount in them. A missing source is skipped. */
  seeds: Seed[];
  /** Shell commands that run in the sandbox before the job's own. */
  prelude: string[];
}

export interface Seed {
  from: string;
  to: string;
  isWritable?: boolean;
}
