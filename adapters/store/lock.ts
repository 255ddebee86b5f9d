import { closeSync, constants, existsSync, ftruncateSync, openSync, readFileSync, writeSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname } from 'node:path';
import { CampaignError } from '../../machines/errors.ts';
import { withDescriptor } from '../disk/disk-files.ts';
import { tryLock } from './lock-addon.ts';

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
  try {
    for (let attempt = 1; !tryLock(descriptor, 'exclusive'); attempt++) {
      if (attempt === ATTEMPTS) throw inUse(path);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  } catch (error) {
    closeSync(descriptor);
    throw error;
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
  const isFree = !existsSync(path) || withDescriptor(path, (descriptor) => tryLock(descriptor, 'shared'));
  return isFree ? undefined : readOwner(path);
}

const inUse = (path: string): CampaignError =>
  new CampaignError('OWNED', `${dirname(path)} is in use by ${readOwner(path)}. Wait for it to end, or stop it.`);

// Windows locks forbid reading too.
const readOwner = (path: string): string =>
  (process.platform !== 'win32' && readFileSync(path, 'utf8')) || 'another process';
