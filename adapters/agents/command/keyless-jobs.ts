import type { Jobs } from '../../../actors/ports/jobs.ts';
import type { Models } from '../../../machines/round/roster.ts';
import { keysOf } from './needs.ts';

/** The same jobs, of which only agents inherit the keys of the commands that have seats. */
export function withoutSeatKeys(jobs: Jobs, models: Models, env: NodeJS.ProcessEnv): Jobs {
  const withheld = Object.values(models).flatMap(({ program }) =>
    typeof program === 'object' ? keysOf(program, env) : [],
  );
  if (withheld.length === 0) return jobs;
  return {
    adopt: (folder) => jobs.adopt(folder),
    remains: jobs.remains?.bind(jobs),
    start: (job) => jobs.start(job.credentials ? job : { ...job, withheld }),
    end: (folder) => jobs.end(folder),
    endAll: (root) => jobs.endAll(root),
  };
}
