import { findProgram } from '../processes/find-program.ts';

const WAY_OUT = 'or pass --no-sandbox to let agents and their code run unconfined.';

export const NO_BUBBLEWRAP =
  process.platform === 'linux'
    ? `The sandbox needs bwrap, which is not on PATH. Install the package bubblewrap (apt install bubblewrap), ${WAY_OUT}`
    : `The sandbox needs bubblewrap, which runs only on Linux. Use a Linux machine, ${WAY_OUT}`;

/**
 * Root keeps its capabilities unless told otherwise, and could undo the mounts with them. There is no
 * --die-with-parent: it would turn SIGTERM into SIGKILL, and the job's wrapper ends the namespace anyway.
 */
export const ISOLATION = '--unshare-pid --unshare-ipc --cap-drop ALL'.split(' ');
const MOUNTS = '--ro-bind / / --dev /dev --proc /proc'.split(' ');

/** Undefined when bubblewrap works here. Otherwise the cause, and what to do about it. */
export async function sandboxProblem(env: NodeJS.ProcessEnv = process.env): Promise<string | undefined> {
  const bubblewrap = findProgram('bwrap', env.PATH);
  if (!bubblewrap) return NO_BUBBLEWRAP;
  // Loaded only here, since the ledger commands share this bundle and would start 15% slower.
  const { execa } = await import('execa');
  const options = { env, extendEnv: false, timeout: 30_000, reject: false };
  const { failed, stderr, shortMessage } = await execa(
    bubblewrap,
    [...ISOLATION, ...MOUNTS, '--', '/bin/sh', '-c', ':'],
    options,
  );
  if (!failed) return undefined;
  return (
    `bubblewrap cannot make a sandbox here (${stderr.trim() || shortMessage}). It needs user namespaces, which a ` +
    'container or one of the sysctl settings user.max_user_namespaces, kernel.unprivileged_userns_clone and ' +
    `kernel.apparmor_restrict_unprivileged_userns may forbid. Allow them, ${WAY_OUT}`
  );
}
