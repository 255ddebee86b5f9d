import { totalmem } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { isWithin } from '../../../machines/paths.ts';
import { findProgram } from '../../processes/find-program.ts';
import { traceAhead } from '../parts/paths.ts';
import { type Provision, type Seed, type Subject, THROWAWAY_ROOT } from '../parts/provision.ts';
import { buildCacheMount } from './build-cache.ts';
import { type Layout, layoutOf } from './layout.ts';
import { registriesOf } from './registries.ts';
import { copyOf } from './settings/user-settings.ts';
import { createThrowaway, type Throwaway } from './throwaway.ts';
import { ECOSYSTEMS } from './toolchains.ts';
import { secretsInVariables } from './variables.ts';
import { workspaceMount } from './workspace-mount.ts';

export { discardThrowaways } from './throwaway.ts';

// The only folders in memory that a job can write, with the share of memory that each may take.
const IN_MEMORY = { '/run': 1 / 128, '/dev/shm': 1 / 32 };
const LEAST_BYTES = 64 * 2 ** 20;
const STAMP_PATH = `${THROWAWAY_ROOT}/stamp`;
// The job's /run is mounted over this file, so the job cannot fill it.
const EMPTY_PATH = `${THROWAWAY_ROOT}/empty`;

export interface FileSystem {
  /** bubblewrap's arguments, the root included. */
  mounts: string[];
  env: Record<string, string>;
  prelude: string[];
}

/** What a job sees of the machine, with the files that the other parts of the sandbox provide. */
export function fileSystemOf(subject: Subject, provisions: Provision[]): FileSystem {
  const layout = layoutOf(subject, provisions);
  const { view, loans } = layout;
  const throwaway = createThrowaway(subject);
  for (const path of [...layout.folders, ...loans.folders]) throwaway.makeFolder(path);
  const settings = copySettings(subject, layout, throwaway);
  for (const { path, target } of loans.links) throwaway.link(path, target);

  const own: Provision[] = [settings, loans, stamped(subject, layout, throwaway)];
  const folders = provisions
    .flatMap((part) => Object.values(part.env ?? {}))
    .filter((value) => isWithin(value, THROWAWAY_ROOT));
  const seeds = [...own, ...provisions].flatMap((part) => part.seeds ?? []);
  const buildCache = buildCacheMount(subject, layout, throwaway.makeScratch);
  const moved = subject.shownAt
    ? { [traceAhead(subject.command.cwd).path]: workspaceMount(subject, throwaway.makeScratch) }
    : {};
  return {
    mounts: [
      ...['--bind', throwaway.root, '/', '--dev', '/dev', '--proc', '/proc'],
      ...Object.entries(IN_MEMORY).flatMap(([path, share]) => inMemory(path, share)),
      ...view.mounts(throwaway.makeFolder, () => throwaway.write(EMPTY_PATH, ''), moved),
      ...buildCache,
      ...[THROWAWAY_ROOT, ...folders].flatMap((folder) => ['--dir', folder]),
      ...seeds.flatMap(({ from, to, isWritable }) => [isWritable ? '--bind-try' : '--ro-bind-try', from, to]),
      // It is in memory too, and takes no size.
      ...['--remount-ro', '/dev'],
    ],
    env: { ...variablesFor(subject, layout), ...loans.env },
    prelude: own.flatMap((part) => part.prelude ?? []),
  };
}

export interface Kept {
  isHidden(path: string): boolean;
  /** What a toolchain leads to, and is hidden because it may hold a secret. */
  suspected: string[];
}

/** What is kept from a job. Working it out changes nothing on disk. */
export function keptFrom(subject: Subject): Kept {
  const { view, settings, loans, suspected } = layoutOf(subject, []);
  const given = ['/proc', ...loans.borrowed, ...settings.flatMap((file) => (file.publicText ? file.path : []))];
  const isHidden = (path: string): boolean =>
    /hidden|private/.test(view.kindOf(path)) &&
    !given.some((place) => isWithin(path, place) || isWithin(traceAhead(path).path, place));
  return { isHidden, suspected: suspected.filter((path) => view.kindOf(path) === 'private') };
}

function inMemory(path: string, share: number): string[] {
  const memory = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  return ['--perms', '1777', '--size', String(Math.max(Math.floor(memory * share), LEAST_BYTES)), '--tmpfs', path];
}

/** Each copy takes the place of its original, also where that lies in a folder that is shown. */
function copySettings(subject: Subject, { view, settings }: Layout, throwaway: Throwaway): Provision {
  const hosts = subject.confinement.purpose === 'own-setup' ? trustedHosts(subject) : undefined;
  const seeds = settings.flatMap((file): Seed[] => {
    const text = copyOf(file, hosts);
    const place = join(view.follow(dirname(file.path)), basename(file.path));
    const original = traceAhead(file.path).path;
    const isShown = (path: string): boolean => /readable|writable/.test(view.kindOf(path));
    if (!isShown(dirname(place)) && !isShown(original)) {
      if (text) throwaway.write(place, text);
      return [];
    }
    view.follow(file.path);
    const isUnchanged = isShown(original) && file.hasNothingToHide;
    return isUnchanged ? [] : [{ from: throwaway.write(original, text), to: original }];
  });
  return { seeds };
}

const trustedHosts = (subject: Subject): string[] =>
  [...registriesOf(subject), ...(subject.confinement.network ?? [])].map((address) => address.replace(/:\d+$/, ''));

/** The pause lets the file system's coarse clock pass the stamp. */
function stamped(subject: Subject, { settings }: Layout, throwaway: Throwaway): Provision {
  const { purpose, keepsDownloadsIn } = subject.confinement;
  if (!keepsDownloadsIn) return {};
  const given = [...settings.flatMap(({ secrets }) => secrets), ...secretsInVariables(subject)];
  const stamp = throwaway.noteSecrets(purpose === 'own-setup' ? [...new Set(given)] : []);
  return {
    seeds: [{ from: stamp, to: STAMP_PATH, isWritable: true }],
    prelude: [`echo >${STAMP_PATH}; PATH=/usr/bin:/bin:$PATH sleep 0.02`],
  };
}

function variablesFor(
  { command, confinement, shownAt }: Subject,
  { view, places, projectFiles }: Layout,
): Record<string, string> {
  const { env, cwd } = command;
  const { purpose = 'test', network = [], downloads = [] } = confinement;
  const [temporary = '/tmp'] = places('$TMPDIR').filter(
    (path) => !(path in IN_MEMORY) && /private|writable/.test(view.kindOf(path)),
  );
  const isOffline = (purpose === 'test' || purpose === 'diagnosis') && network.length === 0;
  const used = ECOSYSTEMS.filter(({ manifests }) => isOffline && projectFiles(...manifests).length > 0);
  // Left alone, pnpm would put its store in the workspace. npm warns of the setting, so it is not always given.
  const mayUsePnpm = findProgram('pnpm', env.PATH, cwd) && projectFiles('package-lock.json').length === 0;
  const shared = places('$npm_config_store_dir', '$PNPM_HOME/store').find((path) => view.kindOf(path) === 'writable');
  const store = shared ?? places('$XDG_CACHE_HOME/pnpm-store')[0];
  const usesPnpm = mayUsePnpm || projectFiles('pnpm-lock.yaml').length > 0;
  return Object.assign(
    // mise trusts a file by its path, and every workspace has a new one.
    { TMPDIR: temporary, XDG_RUNTIME_DIR: THROWAWAY_ROOT, MISE_TRUSTED_CONFIG_PATHS: shownAt ?? cwd },
    usesPnpm && { npm_config_store_dir: store, pnpm_config_store_dir: store },
    // A private registry answers no job without credentials, so what is already here has to serve.
    purpose === 'setup' && downloads.length > 0 && { npm_config_prefer_offline: 'true' },
    ...used.map(({ offline }) => offline),
  );
}
