import pLimit from 'p-limit';
import { defer } from '../host/deferred.ts';

/** Bounds how many test runs share the machine. A run's timeout starts only once it has its slot. */
export interface ScoringSlots {
  share<Result>(run: () => Promise<Result>): Promise<Result>;
  /** Runs with no other test run beside it. */
  alone<Result>(run: () => Promise<Result>): Promise<Result>;
  hasQueue(): boolean;
}

export function createScoringSlots(count: number): ScoringSlots {
  const limit = pLimit(count);
  return {
    share: limit,
    async alone(run) {
      const finished = defer();
      const takeSlot = (): Promise<void> =>
        new Promise((taken) => {
          void limit(() => {
            taken();
            return finished.promise;
          });
        });
      await Promise.all(Array.from({ length: count }, takeSlot));
      return run().finally(finished.resolve);
    },
    hasQueue: () => limit.pendingCount > 0,
  };
}
