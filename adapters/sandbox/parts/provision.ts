import type { Confinement } from '../../../actors/ports/jobs.ts';
import type { ProcessSpec } from '../../processes/process-spec.ts';

/** Gone with the job. The path is the same for every job, because build tools record it. */
export const THROWAWAY_ROOT = '/run/campaign';

/** One job that is about to be confined. */
export interface Subject {
  /** The job's own folder, which it cannot see. */
  folder: string;
  /** With the environment that it would have without the sandbox. */
  command: ProcessSpec;
  /** Where the job finds its working folder, if not where that is. */
  shownAt?: string;
  confinement: Confinement;
  /** The coordinator's whole environment. */
  inherited: NodeJS.ProcessEnv;
  home: string;
}

/** What one part of the sandbox gives a job. */
export interface Provision {
  env?: Record<string, string>;
  /** Mounted after all else. A missing source is skipped. */
  seeds?: Seed[];
  /** Paths to show where they are, read-only. */
  readable?: string[];
  /** Programs that have to start, wherever they are installed. */
  programs?: string[];
  /** Shell commands that run in the sandbox before the job's own. */
  prelude?: string[];
}

export interface Seed {
  from: string;
  to: string;
  isWritable?: boolean;
}
