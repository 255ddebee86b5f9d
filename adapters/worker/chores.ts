import type { Jobs } from '../../actors/ports/jobs.ts';
import type { WatchChore } from '../../actors/ports/worker.ts';
import type { Workspaces } from '../workspaces/workspaces.ts';

/** The pool, with its slow work watched. The only job that it starts is `setup`, which all keys share. */
export function watchedPool(open: (jobs: Jobs) => Workspaces, jobs: Jobs, watch: WatchChore): Workspaces {
  const pool = open({
    // An embedder's jobs may be a class, whose methods a spread would lose.
    adopt: (folder) => jobs.adopt(folder),
    end: (folder) => jobs.end(folder),
    endAll: (root) => jobs.endAll(root),
    async start(job) {
      const running = await jobs.start(job);
      return { startedAt: running.startedAt, wait: (signal) => watch('', 'setup', running.wait(signal)) };
    },
  });
  return { ...pool, lease: (key, layout, signal) => watch('', 'workspace', pool.lease(key, layout, signal)) };
}
