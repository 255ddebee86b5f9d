import type { Place } from '../round/result.ts';

/** Work that a user would otherwise wait for in silence. Alike jobs that overlap in one step count as one. */
export interface LongJob {
  /** Its id, for as long as it runs. */
  job: string;
  /** A `script` is a model's: a reproducer, or a probe of the candidates. A `probe` is of a backend. */
  kind: 'workspace' | 'setup' | 'gate' | 'fitness' | 'guard' | 'metric' | 'script' | 'probe' | 'judge';
  /** The command, or the model. Empty for a workspace or a script. */
  subject: string;
  /** Such as `base`, `plan`, `generate` or `checkpoint`. For a judge, its question. */
  step: string;
  place?: Place;
  since: number;
}

/** `job.running` is sent again now and then. A run that ends sends no `job.ended` for what it cuts short. */
export type LongJobEvent = ({ type: 'job.running' } & LongJob) | { type: 'job.ended'; job: string };
