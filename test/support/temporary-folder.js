import { existsSync, readFileSync, statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';

const IN_MEMORY = '/dev/shm';

/** Memory, where there is room and scripts may run from it. Campaigns flush after every step, which is slow on a disk. */
export function fastTemporaryFolder() {
  const mounts = existsSync('/proc/mounts') ? readFileSync('/proc/mounts', 'utf8').split('\n') : [];
  const mount = mounts.findLast((line) => line.split(' ')[1] === IN_MEMORY);
  if (!mount || mount.includes('noexec')) return tmpdir();
  const { bavail, bsize } = statfsSync(IN_MEMORY);
  return bavail * bsize > 2 ** 31 ? IN_MEMORY : tmpdir();
}
