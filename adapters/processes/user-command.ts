import { spawn } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, readSync, rmSync, watch, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import type { Clock } from '../../actors/ports/clock.ts';
import { orUndefined } from '../errors/or-undefined.ts';
import { findProgram } from './find-program.ts';
import { sendSignal } from './send-signal.ts';

const PATIENCE_MS = 30_000;
const MOST_OUTPUT_BYTES = 4 * 2 ** 20;

export interface UserCommand {
  command: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  input: string;
  clock: Clock;
  /** Aborting it ends the command. */
  signal?: AbortSignal;
  /** It is waited for as long as this holds. */
  isAtWork(): boolean;
  onOutput(text: string): void;
}

/**
 * Runs a command of the user's, unconfined, and gives what went wrong, as the end of a sentence. It reads and writes
 * files, so one that is left running holds no pipe of ours open, and outlives this process.
 */
export async function runUserCommand(job: UserCommand): Promise<string | null> {
  const { command, cwd, env, input, clock, signal, isAtWork, onOutput } = job;
  const folder = mkdtempSync(join(tmpdir(), 'campaign-on-end-'));
  const [inputPath, log] = [join(folder, 'input'), join(folder, 'output.log')];
  writeFileSync(inputPath, input);
  const [stdin, output] = [openSync(inputPath, 'r'), openSync(log, 'a+')];
  const shell = findProgram('bash', env.PATH) ?? '/bin/sh';
  const relay = createRelay(output, onOutput);
  const watcher = orUndefined(() => watch(log, { persistent: false }, relay));
  const child = spawn(shell, ['-c', command], { cwd, env, detached: true, stdio: [stdin, output, output] });
  const stop = (): void => void (child.pid && sendSignal(-child.pid, 'SIGTERM'));
  signal?.addEventListener('abort', stop);
  let stopWaiting = (): void => {};

  const failure = await new Promise<string | null | undefined>((resolve) => {
    child.on('error', ({ message }) => resolve(`could not start (${message}).`));
    child.on('exit', (code, name) =>
      resolve(code === 0 ? null : name ? `was ended by ${name}.` : `exited with ${code}.`),
    );
    const wait = (wasAtWork: boolean): void => {
      stopWaiting = clock.at(clock.now() + PATIENCE_MS, () => {
        const isBusy = isAtWork();
        if (isBusy || wasAtWork) wait(isBusy);
        else resolve(undefined);
      });
    };
    wait(false);
  });
  stopWaiting();
  signal?.removeEventListener('abort', stop);
  watcher?.close();
  relay();
  for (const descriptor of [stdin, output]) closeSync(descriptor);
  child.unref();
  if (failure === undefined)
    return `has not finished after ${PATIENCE_MS / 1000} seconds, and is left running as process ${child.pid}. Its output is in ${log}`;
  rmSync(folder, { recursive: true, force: true });
  return failure;
}

/** Each call passes on what the file has gained. */
function createRelay(descriptor: number, onOutput: (text: string) => void): () => void {
  const [decoder, buffer] = [new StringDecoder(), Buffer.alloc(65_536)];
  let position = 0;
  return () => {
    while (position < MOST_OUTPUT_BYTES) {
      const length = readSync(descriptor, buffer, 0, buffer.length, position);
      if (length === 0) return;
      position += length;
      onOutput(decoder.write(buffer.subarray(0, length)));
    }
  };
}
