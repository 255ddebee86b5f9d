import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import type { Confinement } from '../../actors/ports/jobs.ts';
import { CampaignError } from '../../machines/errors.ts';
import { isWithin } from '../../machines/paths.ts';
import { findProgram } from '../processes/find-program.ts';
import type { ProcessSpec } from '../processes/process-spec.ts';
import { ISOLATION, NO_BUBBLEWRAP } from './availability.ts';
import { throwawayCaches } from './caches.ts';
import { throwawayLogin } from './login.ts';
import { trace } from './paths.ts';
import { accountHome, secretPaths, socketPaths } from './secrets.ts';
import { THROWAWAY_ROOT, type Throwaway } from './throwaway.ts';
import { createSandboxView, type SandboxView } from './view.ts';

const INPUT_PATH = `${THROWAWAY_ROOT}/input`;
const SERVICES_OUTSIDE = /^(SSH_AUTH_SOCK|DBUS_SESSION_BUS_ADDRESS|DISPLAY|WAYLAND_DISPLAY|TMUX|WSL_INTEROP)$/;

/** The same command under bubblewrap. `inherited` is the coordinator's environment, before a job's share was cut. */
export function confine(command: ProcessSpec, confinement: Confinement, inherited: NodeJS.ProcessEnv): ProcessSpec {
  const bubblewrap = findProgram('bwrap', inherited.PATH);
  if (!bubblewrap) throw new CampaignError('NO_SANDBOX', NO_BUBBLEWRAP);

  const { env, cwd } = command;
  const home = env.HOME || accountHome() || '/';
  const login = confinement.login && throwawayLogin(confinement.login, env, home);
  const granted = [...confinement.writable, ...confinement.readable].flatMap((path) => trace(path)?.path ?? []);
  const sockets = socketPaths().filter((socket) => {
    const found = trace(socket);
    return found && !found.isFolder && !granted.some((path) => isWithin(found.path, path));
  });
  const view = createSandboxView({
    private: ['/tmp', '/var/tmp', '/dev/shm', '/run', ...customTemporaryFolder(env, [home, cwd])],
    hidden: [...new Set([...secretPaths(inherited), ...secretPaths(env), ...sockets, ...confinement.hidden])],
    readable: [...confinement.readable, ...(login?.readable ?? [])],
    writable: confinement.writable,
  });
  for (const path of [home, cwd, env.RUSTUP_HOME ?? home, '/etc/resolv.conf']) view.uncover(path);
  revealPrograms(view, command);

  const throwaways = [throwawayCaches(command, home, view), login ?? [], readOnlyInput(command)].flat();
  view.itemize(home);
  const variables = Object.fromEntries(throwaways.flatMap((throwaway) => Object.entries(throwaway.env)));
  const folders = Object.values(variables).filter((value) => isWithin(value, THROWAWAY_ROOT));
  const seeds = throwaways.flatMap((throwaway) => throwaway.seeds);
  // A shell also gives a missing program the exit code that it has outside.
  const script = [...throwaways.flatMap((throwaway) => throwaway.prelude), 'exec "$@"'].join('\n');
  return {
    cwd,
    stdinPath: undefined,
    env: {
      ...Object.fromEntries(Object.entries(env).filter(([name]) => !SERVICES_OUTSIDE.test(name))),
      ...variables,
      TMPDIR: env.TMPDIR && /private|writable/.test(view.kindOf(env.TMPDIR)) && trace(env.TMPDIR) ? env.TMPDIR : '/tmp',
      XDG_RUNTIME_DIR: THROWAWAY_ROOT,
    },
    argv: [
      ...[bubblewrap, ...ISOLATION, ...view.mounts()],
      ...folders.flatMap((folder) => ['--dir', folder]),
      ...seeds.flatMap(({ from, to, isWritable }) => [isWritable ? '--bind-try' : '--ro-bind-try', from, to]),
      ...['--chdir', cwd, '--', '/bin/sh', '-c', script, 'sandbox', ...command.argv],
    ],
  };
}

function customTemporaryFolder({ TMPDIR }: NodeJS.ProcessEnv, needed: string[]): string[] {
  return TMPDIR && isAbsolute(TMPDIR) && !needed.includes(TMPDIR) && !isWithin('/usr', TMPDIR) ? [TMPDIR] : [];
}

/** Programs must start even if they were installed in a private or hidden folder. */
function revealPrograms(view: SandboxView, { argv, env, cwd }: ProcessSpec): void {
  for (const folder of new Set(env.PATH?.split(delimiter).filter((entry) => isAbsolute(entry)))) {
    view.uncover(folder);
    if (basename(folder) === 'bin') for (const name of ['lib', 'pyvenv.cfg']) view.uncover(join(folder, '..', name));
    if (basename(folder) === '.bin') view.uncover(dirname(folder));
  }
  const program = findProgram(argv[0] ?? '', env.PATH, cwd);
  const real = program && trace(program)?.path;
  if (!real || !view.revealFile(program)) return;
  view.uncover(/^.*?\/node_modules(?=\/)/.exec(real)?.[0] ?? dirname(real));
}

/** A file that was opened outside could be opened again for writing, through /proc/self/fd. */
function readOnlyInput({ stdinPath }: ProcessSpec): Throwaway[] {
  return stdinPath ? [{ env: {}, seeds: [{ from: stdinPath, to: INPUT_PATH }], prelude: [`exec <${INPUT_PATH}`] }] : [];
}
