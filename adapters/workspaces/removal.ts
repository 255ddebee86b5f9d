import { rm } from 'node:fs/promises';
import { onDisk, type RawPath, toBytes } from '../git/raw-path.ts';
import type { Programs } from '../processes/programs.ts';

/** Removes a path under `root`, whatever its permissions or depth, and follows no link. */
export async function removePath(programs: Programs, root: string, path: RawPath): Promise<void> {
  try {
    await rm(onDisk(root, path), { recursive: true, force: true });
  } catch {
    await removeTrees(programs, root, [path]);
  }
}

/** The same by `rm`, which is faster for large folders. */
export async function removeTrees(programs: Programs, root: string, paths: RawPath[]): Promise<void> {
  if (paths.length === 0) return;
  const script = 'rm -rf "$@" || { find "$@" -type d ! -perm -700 -exec chmod u+rwx {} \\; ; rm -rf "$@"; }';
  const input = toBytes(paths.map((path) => `./${path}\0`).join(''));
  await programs.run(['xargs', '-0', 'sh', '-c', script, 'sh'], { cwd: root, input });
}
