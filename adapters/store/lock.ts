import { closeSync, constants, existsSync, ftruncateSync, openSync, readFileSync, writeSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname } from 'node:path';
import { tryLock } from 'fs-native-extensions';
import { CampaignError } from '../../machines/errors.ts';

// A reader holds the lock for microseconds to see whether it is free, which must not turn a writer away.
const ATTEMPTS = 20;

/** Takes a kernel lock, which dies with this process. Returns the function that releases it. */
export function takeLock(path: string): () => void {
  const lock = holdLock(path);
  try {
    lock.sign();
  } catch (error) {
    lock.release();
    throw error;
  }
  return lock.release;
}

/** Takes the lock without writing to its file, until `sign` names this process as its owner. */
export function holdLock(path: string): { sign(): void; release(): void } {
  const descriptor = openSync(path, constants.O_RDWR | constants.O_CREAT);
  for (let attempt = 1; !tryLock(descriptor); attempt++) {
    if (attempt === ATTEMPTS) {
      closeSync(descriptor);
      throw new CampaignError(
        'OWNED',
        `${dirname(path)} is in use by ${readOwner(path)}. Wait for it to end, or stop it.`,
      );
    }
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
  }
  let isSigned = false;
  return {
    sign() {
      ftruncateSync(descriptor);
      writeSync(descriptor, `process ${process.pid} on ${hostname()}`, 0);
      isSigned = true;
    },
    release() {
      // The next holder may not sign, and must not be taken for this one.
      if (isSigned) ftruncateSync(descriptor);
      closeSync(descriptor);
    },
  };
}

/** Who holds the lock now, if anyone. */
export function lockOwner(path: string): string | undefined {
  if (!existsSync(path)) return undefined;
  const descriptor = openSync(path, 'r');
  const isFree = tryLock(descriptor, { shared: true });
  closeSync(descriptor);
  return isFree ? undefined : readOwner(path);
}

// Windows locks forbid reading too.
const readOwner = (path: string): string =>
  (process.platform !== 'win32' && readFileSync(path, 'utf8')) || 'another process';
