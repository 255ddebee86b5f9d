import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { keepLogin } from '../login/keeper.ts';
import { ORDERS_VARIABLE, type Orders } from './orders.ts';

/** Starts the sandbox and serves it from outside. It is part of the job, so it outlives the coordinator. */
async function serve([program = '', ...args]: string[]): Promise<void> {
  const { [ORDERS_VARIABLE]: given = '', ...env } = process.env;
  const { nodeOptions, keeping }: Orders = JSON.parse(given);
  // The job gets the same signals, and needs serving until it has acted on them.
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => {});
  const finishKeeping = keeping && (await keepLogin(keeping));
  const sandbox = spawn(program, args, { env: { ...env, NODE_OPTIONS: nodeOptions }, stdio: 'inherit' });
  const [code, signal] = await once(sandbox, 'exit');
  await finishKeeping?.();
  process.exit(code ?? 128 + constants.signals[signal as NodeJS.Signals]);
}

void serve(process.argv.slice(2));
