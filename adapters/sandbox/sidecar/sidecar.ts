import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { ftruncateSync } from 'node:fs';
import { constants } from 'node:os';
import type { Readable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { keepLogin } from '../login/keeper.ts';
import { RUNNING_FD, STARTED_FD } from '../parts/descriptors.ts';
import { ORDERS_VARIABLE, type Orders } from './orders.ts';
import { createTurns } from './turns.ts';

// Less than a job has before it is killed, which leaves a moment to save its login.
const WINDING_UP_MS = 1500;

/** Starts the sandbox and serves it from outside. It is part of the job, so it outlives the coordinator. */
async function serve([program = '', ...args]: string[]): Promise<void> {
  const { [ORDERS_VARIABLE]: given = '', ...shared } = process.env;
  const { env, network, relays, keeping }: Orders = JSON.parse(given);
  Object.assign(process.env, network?.upstream);
  const turns = network && createTurns(network);
  await turns?.beforeStart();
  // The job gets the same signals, and needs serving until it has acted on them. SIGUSR1 would open a debugger.
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP', 'SIGUSR1']) process.on(signal, () => {});
  const finishKeeping = keeping && (await keepLogin(keeping));
  const sandbox = spawn(program, args, {
    env: { ...shared, ...env },
    stdio: [0, 1, 2, relays ? 'ipc' : 'ignore', STARTED_FD, 'pipe'],
  });
  // Loaded while the sandbox starts.
  if (network && turns && relays) sandbox.on('message', (await import('./gateway.ts')).createGateway(network, turns));
  const emptied = once((sandbox.stdio.at(RUNNING_FD) as Readable).resume(), 'close');
  const [code, signal] = await once(sandbox, 'exit');
  // bubblewrap dies of a signal at once, while the job may still be winding up.
  if (signal || code > 128) await Promise.race([emptied, setTimeout(WINDING_UP_MS)]);
  await finishKeeping?.();
  process.exit(code ?? 128 + constants.signals[signal as NodeJS.Signals]);
}

// A job that lost its sidecar counts as one whose sandbox did not start.
process.on('uncaughtExceptionMonitor', () => ftruncateSync(STARTED_FD));
void serve(process.argv.slice(2));
