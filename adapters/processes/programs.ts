import { spawn } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { pipeline } from 'node:stream/promises';
import pLimit from 'p-limit';
import { CampaignError, toCampaignError } from '../../machines/errors.ts';

export interface ProgramOptions {
  cwd?: string;
  env?: Record<string, string>;
  input?: string | Uint8Array | AsyncIterable<Uint8Array>;
  signal?: AbortSignal;
}

export interface ProgramResult {
  ok: boolean;
  stdout: Buffer;
  stderr: string;
}

/** Short local programs, a few at a time, that inherit nothing of Git's environment. */
export interface Programs {
  attempt(argv: string[], options?: ProgramOptions): Promise<ProgramResult>;
  /** Throws unless the program succeeds. */
  run(argv: string[], options?: ProgramOptions): Promise<Buffer>;
}

export function createPrograms(): Programs {
  // One more than the cores, since some of them wait for the disk.
  const limit = pLimit(availableParallelism() + 1);
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('GIT_')));
  const attempt: Programs['attempt'] = (argv, options = {}) =>
    limit(() => execute(argv, options, { ...inherited, LC_ALL: 'C', ...options.env }));
  return {
    attempt,
    async run(argv, options) {
      const { ok, stdout, stderr } = await attempt(argv, options);
      if (!ok) throw toCampaignError(new Error(`\`${argv.slice(0, 2).join(' ')}\` failed: ${stderr.trim()}`));
      return stdout;
    },
  };
}

export const missingProgram = (name: string, cause: unknown): CampaignError =>
  new CampaignError('INFRASTRUCTURE_FAILED', `Could not start ${name}. Check that it is installed and on PATH.`, {
    cause,
  });

/** Not execa: a campaign starts thousands of these, and execa takes four times the coordinator's time for each. */
async function execute(
  [program = '', ...args]: string[],
  { cwd, input, signal }: ProgramOptions,
  env: NodeJS.ProcessEnv,
): Promise<ProgramResult> {
  signal?.throwIfAborted();
  const child = spawn(program, args, { cwd, env, signal, stdio: [input === undefined ? 'ignore' : 'pipe'] });
  const stdout: Buffer[] = [];
  const stderr: Buffer[] = [];
  let failure: unknown;
  child.stdout?.on('data', (chunk: Buffer) => stdout.push(chunk));
  child.stderr?.on('data', (chunk: Buffer) => stderr.push(chunk));
  child.on('error', (error) => {
    failure = missingProgram(program, error);
  });
  const closed = new Promise((resolve) => child.on('close', resolve));
  if (child.stdin && input !== undefined) {
    const chunks = typeof input === 'string' || input instanceof Uint8Array ? [input] : input;
    await pipeline(chunks, child.stdin).catch((error: NodeJS.ErrnoException) => {
      // A program that stops reading says why itself.
      if (error.code !== 'EPIPE' && !error.code?.startsWith('ERR_STREAM')) failure ??= error;
    });
  }
  const ok = (await closed) === 0;
  signal?.throwIfAborted();
  if (failure) throw failure;
  // A signal to our whole process group reaches it too, and that must not be kept as its answer.
  if (child.signalCode && child.signalCode !== 'SIGPIPE')
    throw new CampaignError('INFRASTRUCTURE_FAILED', `${program} was ended by ${child.signalCode}.`);
  return { ok, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString() };
}
