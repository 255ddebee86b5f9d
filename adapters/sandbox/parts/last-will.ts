import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import type { Socket } from 'node:net';

const CHECK_MS = 1000;

// The pipe closes however its other end dies. With no parent, session or marker, no sweep takes the shell for a job's.
const EXECUTOR = '{ read -r _ <&3; [ ! -e "$0" ] || rm -rf "$@" || { chmod -R u+rwX "$@"; rm -rf "$@"; }; } &';

/** Has these paths removed if this process ends, even by SIGKILL, while `sign` still exists. */
export function removeOnDeath(sign: string, paths: string[]): void {
  const shell = spawn('/bin/sh', ['-c', EXECUTOR, sign, ...paths], {
    cwd: '/',
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
  });
  // The next start clears up what is left.
  shell.on('error', () => {}).unref();
  const pipe = (shell.stdio?.[3] as Socket | undefined)?.on('error', () => {}).unref();
  const timer = setInterval(() => {
    if (existsSync(sign)) return;
    clearInterval(timer);
    pipe?.destroy();
  }, CHECK_MS).unref();
}
