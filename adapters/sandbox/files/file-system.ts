import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { isWithin } from '../../../machines/paths.ts';
import { findProgram } from '../../processes/find-program.ts';
import { trace } from '../parts/paths.ts';
import { type Provision, type Subject, THROWAWAY_ROOT } from '../parts/provision.ts';
import { throwawayCaches } from './caches.ts';
import { secretPaths, socketPaths } from './secrets.ts';
import { createSandboxView, type SandboxView } from './view.ts';

export interface FileSystem {
  /** bubblewrap's arguments, the root included. */
  mounts: string[];
  env: Record<string, string>;
  prelude: string[];
}

/** What a job sees of the machine, with the files that the other parts of the sandbox provide. */
export function fileSystemOf(subject: Subject, provisions: Provision[]): FileSystem {
  const { command, home } = subject;
  const { env } = command;
  const view = viewOf(subject, provisions);
  const caches = throwawayCaches(command, home, view);
  view.itemize(home);
  const all = [caches, ...provisions];
  const folders = all
    .flatMap((part) => Object.values(part.env ?? {}))
    .filter((value) => isWithin(value, THROWAWAY_ROOT));
  const seeds = all.flatMap((part) => part.seeds ?? []);
  return {
    mounts: [
      ...'--ro-bind / / --dev /dev --proc /proc'.split(' '),
      ...view.mounts(),
      ...folders.flatMap((folder) => ['--dir', folder]),
      ...seeds.flatMap(({ from, to, isWritable }) => [isWritable ? '--bind-try' : '--ro-bind-try', from, to]),
    ],
    env: {
      ...caches.env,
      TMPDIR: env.TMPDIR && /private|writable/.test(view.kindOf(env.TMPDIR)) && trace(env.TMPDIR) ? env.TMPDIR : '/tmp',
      XDG_RUNTIME_DIR: THROWAWAY_ROOT,
    },
    prelude: caches.prelude,
  };
}

/** Whether a path of this machine is kept from the job. It changes nothing on disk. */
export function hiddenFrom(subject: Subject): (path: string) => boolean {
  const view = viewOf(subject, []);
  return (path) => /hidden|private/.test(view.kindOf(path));
}

/** Called once nothing of the job in this folder is alive, and maybe again later. */
export async function discardThrowaways(_folder: string): Promise<void> {}

function viewOf({ command, confinement, inherited, home }: Subject, provisions: Provision[]): SandboxView {
  const { env, cwd, argv } = command;
  const granted = [...confinement.writable, ...confinement.readable].flatMap((path) => trace(path)?.path ?? []);
  const sockets = socketPaths().filter((socket) => {
    const found = trace(socket);
    return found && !found.isFolder && !granted.some((path) => isWithin(found.path, path));
  });
  const view = createSandboxView({
    private: ['/tmp', '/var/tmp', '/dev/shm', '/run', ...customTemporaryFolder(env, [home, cwd])],
    hidden: [...new Set([...secretPaths(inherited), ...secretPaths(env), ...sockets, ...confinement.hidden])],
    readable: [...confinement.readable, ...provisions.flatMap((part) => part.readable ?? [])],
    writable: confinement.writable,
  });
  for (const path of [home, cwd, env.RUSTUP_HOME ?? home, '/etc/resolv.conf']) view.uncover(path);
  for (const folder of new Set(env.PATH?.split(delimiter).filter((entry) => isAbsolute(entry)))) {
    view.uncover(folder);
    if (basename(folder) === 'bin') for (const name of ['lib', 'pyvenv.cfg']) view.uncover(join(folder, '..', name));
    if (basename(folder) === '.bin') view.uncover(dirname(folder));
  }
  for (const name of [argv[0] ?? '', ...provisions.flatMap((part) => part.programs ?? [])]) {
    const program = findProgram(name, env.PATH, cwd);
    const real = program && trace(program)?.path;
    if (real && view.revealFile(program)) view.uncover(/^.*?\/node_modules(?=\/)/.exec(real)?.[0] ?? dirname(real));
  }
  return view;
}

function customTemporaryFolder({ TMPDIR }: NodeJS.ProcessEnv, needed: string[]): string[] {
  return TMPDIR && isAbsolute(TMPDIR) && !needed.includes(TMPDIR) && !isWithin('/usr', TMPDIR) ? [TMPDIR] : [];
}
