import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram } from '../../processes/find-program.ts';
import type { ProcessSpec } from '../../processes/process-spec.ts';
import { namesIn } from '../parts/paths.ts';
import { type Provision, type Seed, THROWAWAY_ROOT } from '../parts/provision.ts';
import type { SandboxView } from './view.ts';

// Programs that are installed into the cache folder, and are not fetched again when they are missing.
const INSTALLED_IN_CACHE = ['ms-playwright', 'Cypress'];
const CARGO_SETTINGS = ['bin', 'config', 'config.toml'];
const REAL_REGISTRY = `${THROWAWAY_ROOT}/cargo-registry`;

type Caches = Required<Pick<Provision, 'env' | 'seeds' | 'prelude'>>;

/** Points each toolchain at a throwaway cache, unless the real one was listed as writable. */
export function throwawayCaches({ env, cwd }: ProcessSpec, home: string, view: SandboxView): Caches {
  const caches: Caches = { env: {}, seeds: [], prelude: [] };

  function replace(variable: string, usual: string, name: string, keep?: (real: string) => string[]): string {
    const real = env[variable] || usual;
    const isShared = view.kindOf(real) === 'writable';
    caches.env[variable] = isShared ? real : join(THROWAWAY_ROOT, name);
    for (const part of (!isShared && keep?.(real)) || []) {
      seed({ from: join(real, part), to: join(THROWAWAY_ROOT, name, part) });
    }
    return real;
  }

  function seed(part: Seed): boolean {
    return view.kindOf(part.from) !== 'hidden' && existsSync(part.from) && caches.seeds.push(part) > 0;
  }

  const cache = replace('XDG_CACHE_HOME', join(home, '.cache'), 'cache', () => INSTALLED_IN_CACHE);
  replace('XDG_STATE_HOME', join(home, '.local/state'), 'state');
  replace('npm_config_cache', join(home, '.npm'), 'npm');
  const go = replace('GOPATH', join(home, 'go'), 'go');
  replace('GOMODCACHE', join(go, 'pkg/mod'), 'go/pkg/mod');

  // Left alone, pnpm would put its store in the workspace. npm warns of the setting, so it is not always given.
  const mayUsePnpm = findProgram('pnpm', env.PATH, cwd) && !existsSync(join(cwd, 'package-lock.json'));
  if (mayUsePnpm || projectHas(cwd, 'pnpm-lock.yaml')) {
    const pnpm = env.PNPM_HOME || join(env.XDG_DATA_HOME || join(home, '.local/share'), 'pnpm');
    for (const prefix of ['npm', 'pnpm']) replace(`${prefix}_config_store_dir`, join(pnpm, 'store'), 'pnpm');
  }

  const corepack = replace('COREPACK_HOME', join(cache, 'node/corepack'), 'corepack', corepackVersions);
  const defaults = { from: join(corepack, 'lastKnownGood.json'), to: `${THROWAWAY_ROOT}/corepack.json` };
  if (view.kindOf(corepack) !== 'writable' && seed(defaults)) {
    // Copied, because corepack rewrites it.
    caches.prelude.push(`cp ${defaults.to} "$COREPACK_HOME/lastKnownGood.json"`);
  }

  const cargo = replace('CARGO_HOME', join(home, '.cargo'), 'cargo', () => CARGO_SETTINGS);
  const needsCrates = view.kindOf(cargo) !== 'writable' && projectHas(cwd, 'Cargo.toml');
  if (needsCrates && seed({ from: join(cargo, 'registry'), to: REAL_REGISTRY })) {
    // A link for each file lets cargo use the crates that it has, and add others beside them.
    const linking = `cp -Rs ${REAL_REGISTRY}/cache ${REAL_REGISTRY}/index "$CARGO_HOME/registry"`;
    caches.prelude.push(`mkdir -p "$CARGO_HOME/registry" && ${linking}`);
  }
  return caches;
}

const corepackVersions = (folder: string): string[] =>
  ['v1/pnpm', 'v1/yarn', 'v1/npm'].flatMap((tool) => namesIn(join(folder, tool)).map((version) => join(tool, version)));

/** At the top of the project, or one folder down. */
const projectHas = (cwd: string, file: string): boolean =>
  ['', ...namesIn(cwd)].some((folder) => existsSync(join(cwd, folder, file)));
