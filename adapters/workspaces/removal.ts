import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { onDisk, type RawPath, toBytes } from '../git/raw-path.ts';
import type { Programs } from '../processes/programs.ts';

const REMOVE = 'rm -rf "$@" || { find "$@" -type d ! -perm -700 -exec chmod u+rwx {} \\; ; rm -rf "$@"; }';
const PATIENCE_MS = 1000;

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
  const input = toBytes(paths.map((path) => `./${path}\0`).join(''));
  await programs.run(['xargs', '-0', 'sh', '-c', REMOVE, 'sh'], { cwd: root, input });
}

/** For what nobody will use again. Where deleting is slow, it goes on by itself, also once this process has ended. */
export async function discardTrees(root: string, names: string[]): Promise<void> {
  const removals = names.map((name) => {
    const child = spawn('/bin/sh', ['-c', REMOVE, 'sh', `./${name}`], { cwd: root, detached: true, stdio: 'ignore' });
    // What a failure leaves goes at the next start.
    return once(child, 'exit', { signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => child.unref());
  });
  await Promise.all(removals);
}
