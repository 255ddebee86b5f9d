import { createRequire } from 'node:module';
import { join } from 'node:path';
import { CampaignError } from '../../machines/errors.ts';

interface LockAddon {
  /** Throws `EAGAIN` when the lock is held. A length of 0 covers the whole file. */
  tryLock(descriptor: number, offset: number, length: number, isExclusive: boolean): void;
}

/** Takes a kernel lock on an open file, unless someone else's is in the way. */
export function tryLock(descriptor: number, kind: 'exclusive' | 'shared'): boolean {
  try {
    loadAddon().tryLock(descriptor, 0, 0, kind === 'exclusive');
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EAGAIN') return false;
    throw error;
  }
}

/** By its path: the package's own search takes 10 ms, and on Alpine passes over the Linux build, which musl can load. */
function loadAddon(): LockAddon {
  const load = createRequire(import.meta.url);
  const platform = `${process.platform}-${process.arch}`;
  try {
    return load(
      join(load.resolve('fs-native-extensions/package'), `../prebuilds/${platform}/fs-native-extensions.node`),
    );
  } catch (cause) {
    const [reason] = (cause as Error).message.split('\n');
    const message = `Files cannot be locked on ${platform} (${reason}). Use Linux, macOS or Windows, on x64 or arm64.`;
    throw new CampaignError('INFRASTRUCTURE_FAILED', message, { cause });
  }
}
