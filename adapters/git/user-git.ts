import { execa } from 'execa';
import { simpleGit } from 'simple-git';
import { sendSignal } from '../processes/send-signal.ts';

/** The variables of Git's that say who the user is and how to reach a remote. Those that locate a repository are dropped. */
const PERSONAL =
  /^GIT_(AUTHOR_|COMMITTER_|SSH|SSL_|PROXY_|EXEC_PATH$|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_|VALUE_))/;
const NO_PROMPTS = {
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  SSH_ASKPASS_REQUIRE: 'never',
  GCM_INTERACTIVE: 'never',
};
const GLOBAL_FLAGS = ['--no-optional-locks', '--no-replace-objects'];
const SETTINGS = ['core.hooksPath=/dev/null', 'core.fsmonitor=false', 'core.fsync=objects,reference'];

const LONGEST_WRITE_MS = 120_000;

type BoundedResult = { output: string } | { failure: string };

/** Git in the user's repository, with their configuration and none of their hooks. */
export interface UserGit {
  /** Throws Git's message on any non-zero exit. */
  ask(...args: string[]): Promise<string>;
  /** Undefined on a non-zero exit. */
  probe(...args: string[]): Promise<string | undefined>;
  /** For commands that take input, or start a signer or a transport that may hang. */
  bounded(args: string[], options: { timeoutMs: number; input?: string | Uint8Array }): Promise<BoundedResult>;
  /** For a write that would leave a lock behind if it were cut short. Once begun, it outlives a stop and this process. */
  finish(...args: string[]): Promise<BoundedResult>;
}

/** `signal` ends the running commands, and no later one starts. */
export function openUserGit(folder: string, signal?: AbortSignal): UserGit {
  const git = simpleGit({
    baseDir: folder,
    abort: signal,
    config: SETTINGS,
    allowConfig: SETTINGS.map((setting) => setting.replace(/=.*/, '')),
    allowEnvironment: Object.keys(process.env).filter((name) => PERSONAL.test(name)),
    unsafe: { allowUnsafeHooksPath: true, allowUnsafeFsMonitor: true },
    // By default a non-zero exit with no message counts as success.
    errors: (error, { exitCode }) => error ?? (exitCode === 0 ? undefined : new Error(`Git exited with ${exitCode}.`)),
    // By default a slow read of the output is cut short after the exit.
    completion: { onClose: true, onExit: false },
  });
  // Without a first chunk, a command that prints nothing is held for 50 ms.
  git.outputHandler((_command, stdout) => queueMicrotask(() => stdout.emit('data', Buffer.alloc(0))));
  const ask = async (...args: string[]) => (await git.raw([...GLOBAL_FLAGS, ...args])).replace(/\n$/, '');
  return {
    ask,
    probe: (...args) => ask(...args).catch(() => undefined),
    bounded: (args, options) => runBounded(folder, args, options, signal),
    async finish(...args) {
      signal?.throwIfAborted();
      return runBounded(folder, args, { timeoutMs: LONGEST_WRITE_MS }, undefined);
    },
  };
}

export const personalEnvironment = (env: NodeJS.ProcessEnv): Record<string, string> =>
  Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) =>
      value !== undefined && (!name.startsWith('GIT_') || PERSONAL.test(name)) ? [[name, value]] : [],
    ),
  );

export async function runBounded(
  cwd: string,
  args: string[],
  {
    timeoutMs,
    input = '',
    env = personalEnvironment(process.env),
  }: Parameters<UserGit['bounded']>[1] & { env?: Record<string, string> },
  cancelSignal: AbortSignal | undefined,
): Promise<BoundedResult> {
  cancelSignal?.throwIfAborted();
  // A session of its own has no terminal to prompt on, and can be ended as a whole.
  const child = execa('git', [...GLOBAL_FLAGS, ...SETTINGS.flatMap((setting) => ['-c', setting]), ...args], {
    cwd,
    input,
    env: { ...env, ...NO_PROMPTS },
    extendEnv: false,
    detached: true,
    reject: false,
    timeout: timeoutMs,
    cancelSignal,
  });
  // execa ends a late or cancelled process through this. Its own would leave Git's children, and wait for their pipes.
  child.kill = () => {
    // A daemon that left the group may still hold them.
    child.stdout.destroy();
    child.stderr.destroy();
    return child.pid !== undefined && sendSignal(-child.pid, 'SIGKILL');
  };
  const { exitCode, stdout, stderr, shortMessage, timedOut } = await child;
  if (exitCode === 0) return { output: stdout };
  return { failure: timedOut ? `no answer within ${timeoutMs / 1000} s` : stderr.trim() || String(shortMessage) };
}
