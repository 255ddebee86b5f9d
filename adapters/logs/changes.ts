import { watch } from 'node:fs';
import { abortable, defer } from '../../actors/host/deferred.ts';
import { orUndefined } from '../errors/or-undefined.ts';

// A process that is killed changes no file.
const RECHECK_MS = 2000;

/** Yields at once, and then whenever a file in the folder may have changed. Aborting rejects. */
export async function* changesIn(
  folder: string,
  signal: AbortSignal = new AbortController().signal,
): AsyncGenerator<void> {
  let changed = defer();
  const wake = (): void => changed.resolve();
  // There is none when the system is out of watches.
  const watcher = orUndefined(() => watch(folder, wake).on('error', wake));
  const ticker = setInterval(wake, RECHECK_MS);
  try {
    for (; ; changed = defer()) {
      yield;
      await abortable(changed.promise, signal);
    }
  } finally {
    clearInterval(ticker);
    watcher?.close();
  }
}
