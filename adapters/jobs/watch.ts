import type { ChildProcess } from 'node:child_process';
import { watch } from 'node:fs';
import { join } from 'node:path';
import { abortable, defer } from '../../actors/host/deferred.ts';
import { fullDisk, isDiskFull } from '../disk/disk-room.ts';
import { orUndefined } from '../errors/or-undefined.ts';
import type { ProcessTable } from './process-table.ts';
import { FILES, type JobRecord, reread } from './record.ts';
import { isWrapperAlive } from './sweep.ts';

// No event tells of the death of a wrapper that another process started.
const LIVENESS_CHECK_MS = 5000;
const UNWATCHED_CHECK_MS = 500;
// A wrapper exits within moments of its command unless a child holds the output. Waiting for that saves a scan.
const DRAIN_MS = 20;

/** Resolves when the job's outcome is decided or its wrapper is gone. A full disk or an abort rejects, and closes every handle. */
export async function untilStopping(
  table: ProcessTable,
  job: JobRecord,
  wrapper: ChildProcess | undefined,
  signal: AbortSignal,
): Promise<JobRecord> {
  signal.throwIfAborted();
  let changed = defer();
  const wake = (): void => changed.resolve();
  // There is none when the file is gone or the system is out of watches.
  const watcher = orUndefined(() => watch(join(job.folder, FILES.outcome), wake).on('error', wake));
  const wakeOnHold = (): void => void (orUndefined(() => reread(job).hold) && wake());
  const holdWatcher = orUndefined(() => watch(join(job.folder, FILES.claim), wakeOnHold).on('error', wake));
  let timer: NodeJS.Timeout | undefined;
  let mayDrain = wrapper !== undefined;
  wrapper?.on('exit', wake);
  try {
    for (; ; changed = defer()) {
      const record = reread(job);
      const isAlive = isWrapperAlive(table, record);
      // Output that waits for room is only in the wrapper's memory, which a sweep would end.
      const isHolding = isAlive && record.hold?.isOn;
      if (isHolding && isDiskFull(job.folder)) throw fullDisk("an agent's output");
      if (!isAlive || (record.ending && !mayDrain && !isHolding)) return reread(record);
      if (record.ending && !isHolding) {
        mayDrain = false;
        timer = setTimeout(wake, DRAIN_MS);
      } else if (!wrapper || !watcher || isHolding) {
        // On a shared beat, so that forty jobs cost one wake-up.
        const period = watcher ? LIVENESS_CHECK_MS : UNWATCHED_CHECK_MS;
        timer = setTimeout(wake, period - (performance.now() % period) + 2);
      }
      await abortable(changed.promise, signal).finally(() => clearTimeout(timer));
    }
  } finally {
    watcher?.close();
    holdWatcher?.close();
    wrapper?.off('exit', wake);
  }
}
