import type { Reading } from '../../machines/round/tally.ts';
import type { JobResult } from './jobs.ts';

export interface FitnessOutput {
  job: JobResult;
  /** The value that the command got in `CAMPAIGN_JUNIT_PATH`. */
  junitPath: string;
  /** The command's text, which can tell a runner from what its tests print. */
  command?: string;
}

export type ReadFitness = (output: FitnessOutput) => Promise<Reading>;
