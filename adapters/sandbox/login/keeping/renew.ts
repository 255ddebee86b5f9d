import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, realpathSync } from 'node:fs';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { tryLock } from '../../../store/lock-addon.ts';
import { IDLE_CALLS, OTHER_LOGINS } from './idle-calls.ts';
import type { Renewal } from './keeping.ts';
import { readTokens } from './token-files.ts';

const POLL_MS = 50;

/**
 * With no parent, session or marker of the job's, the program is not ended with the job, which could lose a token that
 * it has just been given. Its shell holds the lock, as descriptor 3, until it has finished.
 */
const ORPHAN = '{ timeout -k 10 90 "$@" 3>&-; :; } &';

/**
 * Has the user's own program replace the `stale` access token, outside the sandbox, by telling it that the token was
 * refused. So the program alone speaks to its token server and writes its file, in its own way and under its own locks.
 * Whoever finds a renewal under way, in any campaign, waits for that one.
 */
export async function renew(renewal: Renewal, stale: string, env: NodeJS.ProcessEnv): Promise<void> {
  const isStale = (): boolean => (readTokens(renewal)?.access?.token ?? stale) === stale;
  const lockPath = `${realpathSync(renewal.path)}.campaign-lock`;
  const server = await startRefusing(stale);
  try {
    withLock(lockPath, 'exclusive', (lock) => isStale() && startIdleCall(renewal, server, env, lock));
    while (isStale() && !withLock(lockPath, 'shared')) await setTimeout(POLL_MS);
  } finally {
    server.close().closeAllConnections();
  }
}

/** False when someone else's lock is in the way. */
function withLock(path: string, kind: 'exclusive' | 'shared', use?: (descriptor: number) => void): boolean {
  const descriptor = openSync(path, 'a+', 0o600);
  try {
    const isHeld = tryLock(descriptor, kind);
    if (isHeld) use?.(descriptor);
    return isHeld;
  } finally {
    closeSync(descriptor);
  }
}

/** A backend with no model. Any other token than the stale one gets an error that is not retried. */
async function startRefusing(stale: string): Promise<Server> {
  // Loaded only here, since most jobs renew nothing.
  const { createServer } = await import('node:http');
  const server = createServer((request, response) => {
    const [status, type] =
      request.headers.authorization === `Bearer ${stale}`
        ? [401, 'authentication_error']
        : [400, 'invalid_request_error'];
    const body = JSON.stringify({ type: 'error', error: { type, message: 'This call only renews the login.' } });
    request.resume().on('end', () => response.writeHead(status, { 'content-type': 'application/json' }).end(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

function startIdleCall({ owner, program }: Renewal, server: Server, env: NodeJS.ProcessEnv, lock: number): void {
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const kept = Object.entries(env).filter(([name]) => !OTHER_LOGINS.test(name));
  const direct = ['127.0.0.1', env.no_proxy || env.NO_PROXY || []].flat().join();
  spawn('/bin/sh', ['-c', ORPHAN, 'campaign-renewal', program, ...IDLE_CALLS[owner](url)], {
    cwd: '/',
    env: { ...Object.fromEntries(kept), NO_PROXY: direct, no_proxy: direct },
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', lock],
  })
    // The token is then still stale, which is reported.
    .on('error', () => {})
    .unref();
}
