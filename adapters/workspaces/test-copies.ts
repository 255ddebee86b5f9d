import { abortable, defer } from '../../actors/host/deferred.ts';

/** What a disk copies in a millisecond, of small files. */
const COPIED_BYTES_PER_MS = 100_000;

/**
 * Keeps the copies for tests few. A test waits for another's copy for as long as a new one would take to make, so quick
 * tests share one, and slow ones soon have one each.
 */
export function createTestCopies(bytesPerMs = COPIED_BYTES_PER_MS) {
  let patienceMs = 0;
  let longestTestMs: number | undefined;
  let freed = defer();

  function wake(): void {
    freed.resolve();
    freed = defer();
  }

  return {
    noteSize(bytes: number): void {
      patienceMs = bytes / bytesPerMs;
    },
    noteFreed(testMs: number | undefined): void {
      if (testMs !== undefined) longestTestMs = Math.max(longestTestMs ?? 0, testMs);
      wake();
    },
    /** Calls `take` in the very turn in which waiting ends, before another test can have the copy. */
    async whenDue<Taken>(isBusy: () => boolean, take: () => Promise<Taken>, signal: AbortSignal): Promise<Taken> {
      const deadline = performance.now() + patienceMs;
      while (isBusy() && performance.now() < deadline) {
        const timer = setTimeout(wake, deadline - performance.now());
        await abortable(freed.promise, signal).finally(() => clearTimeout(timer));
      }
      return take();
    },
    /** The share of the tests that run at once which will have a copy of their own. */
    share: (): number => (longestTestMs === undefined ? 1 : longestTestMs / (longestTestMs + patienceMs)),
  };
}
