import { once } from 'node:events';
import { connect, createServer } from 'node:net';

// An abstract socket is a lock for the whole machine, which the kernel frees however its holder dies.
const lockOf = (port: number): string => `\0coding-campaign-service-${port}`;

/** Takes each service for as long as this process lives. The ports are sorted, so two takers cannot deadlock. */
export async function holdServices(ports: number[]): Promise<void> {
  for (const port of ports) while (!(await tryToHold(port))) await untilFree([port]);
}

async function tryToHold(port: number): Promise<boolean> {
  const lock = createServer((waiter) => waiter.on('error', () => {}).resume()).listen(lockOf(port));
  return once(lock, 'listening').then(
    () => true,
    (error) => (error.code === 'EADDRINUSE' ? false : Promise.reject(error)),
  );
}

export async function untilFree(ports: number[], signal?: AbortSignal): Promise<void> {
  for (const port of ports) while (await visitHolder(port, true, signal));
  signal?.throwIfAborted();
}

export const isHeld = (port: number): Promise<boolean> => visitHolder(port, false);

/** Whether the service had a holder. */
function visitHolder(port: number, staysUntilItGoes: boolean, signal?: AbortSignal): Promise<boolean> {
  if (signal?.aborted) return Promise.resolve(false);
  return new Promise((resolve) => {
    let hadHolder = false;
    const visit = connect(lockOf(port), () => {
      hadHolder = true;
      if (!staysUntilItGoes) leave();
    });
    const leave = (): void => void visit.destroy();
    signal?.addEventListener('abort', leave);
    visit.on('error', leave).resume();
    visit.on('close', () => {
      signal?.removeEventListener('abort', leave);
      resolve(hadHolder);
    });
  });
}
