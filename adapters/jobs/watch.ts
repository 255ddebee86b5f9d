import type { ChildProcess } from 'node:child_process';
import { type FSWatcher, watch } from 'node:fs';
import { join } from 'node:path';
import type { ProcessTable } from './process-table.ts';
import { FILES, type JobRecord, reread } from './record.ts';
import { isWrapperAlive } from './sweep.ts';

// No event tells of the death of a wrapper that another process started.
const LIVENESS_CHECK_MS = 5000;
const UNWATCHED_CHECK_MS = 500;
// A wrapper exits within moments of its command unless a child holds the output. Waiting for that saves a scan.
const DRAIN_MS = 20;

/** Resolves when the job's outcome is decided or its wrapper is gone. Aborting rejects, and closes every handle. */
export function untilStopping(
  table: ProcessTable,
  job: JobRecord,
  wrapper: ChildProcess | undefined,
  signal: AbortSignal,
): Promise<JobRecord> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const watcher = watchFile(join(job.folder, FILES.outcome), check);
    let timer: NodeJS.Timeout | undefined;
    let mayDrain = wrapper !== undefined;
    wrapper?.on('exit', check);
    signal.addEventListener('abort', abort);
    check();

    function check(): void {
      try {
        const record = reread(job);
        const isAlive = isWrapperAlive(table, record);
        clearTimeout(timer);
        if (isAlive && record.ending && mayDrain) {
          mayDrain = false;
          timer = setTimeout(check, DRAIN_MS);
        } else if (!isAlive || record.ending) {
          close();
          resolve(reread(record));
        } else if (!wrapper || !watcher) {
          // On a shared beat, so that forty jobs cost one wake-up.
          const period = watcher ? LIVENESS_CHECK_MS : UNWATCHED_CHECK_MS;
          timer = setTimeout(check, period - (performance.now() % period) + 2);
        }
      } catch (error) {
        close();
        reject(error);
      }
    }

    function abort(): void {
      close();
      reject(signal.reason);
    }

    function close(): void {
      watcher?.close();
      clearTimeout(timer);
      wrapper?.off('exit', check);
      signal.removeEventListener('abort', abort);
    }
  });
}

/** Undefined when the file is gone or the system is out of watches. */
function watchFile(path: string, listener: () => void): FSWatcher | undefined {
  try {
    return watch(path, listener).on('error', listener);
  } catch {
    return undefined;
  }
}
