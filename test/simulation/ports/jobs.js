import { setMaxListeners } from 'node:events';
import { abortable, defer } from '../../../actors/host/deferred.ts';
import { isWithin } from '../../../machines/paths.ts';

/** Jobs by key on the virtual clock. One that has finished is kept for adoption, and one that was ended is not. */
export function createJobTable(clock) {
  const jobs = new Map();

  function end(key) {
    const job = jobs.get(key);
    if (!job || job.hasFinished) return;
    jobs.delete(key);
    job.cancel();
  }

  return {
    end,
    find: (key) => jobs.get(key),
    endAll(folder = '') {
      for (const key of jobs.keys()) if (folder === '' || isWithin(key, folder)) end(key);
    },
    /** `finish` gives the result once `ms` have passed, and `onEnd` hears of an earlier end. */
    start(key, ms, finish, onEnd) {
      if (jobs.has(key)) throw new Error(`${key} was started twice.`);
      const { promise, resolve } = defer();
      let due = Number.POSITIVE_INFINITY;
      let silence = () => {};
      const job = {
        startedAt: clock.now(),
        hasFinished: false,
        wait(signal) {
          // There are no scoring slots, so fifty reproducers may wait on one signal.
          setMaxListeners(0, signal);
          return abortable(promise, signal);
        },
        finishWithin(most) {
          if (clock.now() + most >= due) return;
          silence();
          due = clock.now() + most;
          silence = clock.at(due, () => {
            job.hasFinished = true;
            resolve(finish());
          });
        },
        cancel() {
          silence();
          due = 0;
          onEnd?.();
        },
      };
      job.finishWithin(ms);
      jobs.set(key, job);
      return job;
    },
  };
}
