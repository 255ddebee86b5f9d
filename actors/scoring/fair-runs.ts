import { join } from 'node:path';
import type { Verdict } from '../../machines/round/tally.ts';
import type { Files } from '../ports/files.ts';
import type { JobResult } from '../ports/jobs.ts';
import type { Processor } from '../ports/processor.ts';
import type { ScoringSlots } from './scoring-slots.ts';

const PORT_TAKEN = /EADDRINUSE|address already in use|AddrInUse/i;
const SEARCHED_BYTES = 64_000;

export interface TestRun extends Verdict {
  job: Pick<JobResult, 'outcome' | 'exitCode' | 'stdoutPath' | 'stderrPath'> &
    Partial<Pick<JobResult, 'startedAt' | 'finishedAt'>>;
  /** The other jobs of a green run. */
  laterJobs?: TestRun['job'][];
}

/** Runs tests under a folder, and gives the run that decided: the first red one, or else the first. */
type Attempt<Run> = (folder: string) => Promise<Run>;

export type FairRuns<Run extends TestRun> = (
  folder: string,
  name: string,
  attempt: Attempt<Run>,
  isUrgent?: boolean,
) => Promise<Run>;

/**
 * One scoring per folder and name, however many ask for it. A result that its neighbours may have caused, by taking its port
 * or the processor, is run again with the machine to itself. So is a green one, which may have tested a neighbour's server.
 */
export function createFairRuns<Run extends TestRun>({
  slots,
  files,
  processor,
  sharesPorts = true,
}: {
  slots: ScoringSlots;
  files: Files;
  processor: Processor;
  /** False when each run has a network of its own. */
  sharesPorts?: boolean;
}): FairRuns<Run> {
  const underWay = new Map<string, Promise<Run>>();

  const lostItsPort = ({ job, laterJobs = [] }: TestRun): boolean =>
    sharesPorts &&
    [job, ...laterJobs]
      .flatMap(({ stdoutPath, stderrPath }) => [stdoutPath, stderrPath])
      .some((path) => PORT_TAKEN.test(files.tail(path, SEARCHED_BYTES)));

  async function runFairly(folder: string, aloneFolder: string, attempt: Attempt<Run>): Promise<Run> {
    if (files.list(aloneFolder).length === 0) {
      const shared = await slots.share(aloneFolder, () => attempt(folder));
      if (!lostItsPort(shared) && !(shared.job.outcome === 'timeout' && processor.isSwamped())) return shared;
    }
    const run = await slots.alone(() => attempt(aloneFolder));
    const cause =
      ' Its port was taken even with scoring serialised (limits.scoring: 1): a running unit or another program holds it.';
    return run.status !== 'GREEN' && lostItsPort(run) ? { ...run, reason: run.reason + cause } : run;
  }

  return function runOnce(folder, name, attempt, isUrgent): Promise<Run> {
    const aloneFolder = join(folder, `alone-${name}`);
    const joined = underWay.get(aloneFolder);
    const run = joined ?? runFairly(folder, aloneFolder, attempt).finally(() => underWay.delete(aloneFolder));
    underWay.set(aloneFolder, run);
    if (isUrgent) slots.hurry(aloneFolder);
    // Whoever asked first may have been stopped since.
    return joined?.catch(() => runOnce(folder, name, attempt, isUrgent)) ?? run;
  };
}
