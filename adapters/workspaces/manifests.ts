import { posix } from 'node:path';
import { isDependencyList } from '../../machines/round/lockfiles.ts';
import { afterEntering, changesOfFolder } from '../../machines/shell-folders.ts';
import type { RawPath } from '../git/raw-path.ts';

/** The other files that decide what a package manager installs, and a lockfile of any other tool. */
const SETTINGS = new RegExp(
  `(^|/)(${[
    String.raw`package\.(json5|yaml)|\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.[cm]js`,
    String.raw`bunfig\.toml|\.nvmrc|\.node-version|\.tool-versions|\.?mise\.toml|patches/[^/]+\.patch`,
    String.raw`setup\.(py|cfg)|\.python-version|environment\.ya?ml`,
    String.raw`[^/]*(requirements|constraints)[^/]*\.(txt|in)|requirements/[^/]+\.(txt|in)`,
    String.raw`rust-toolchain(\.toml)?|\.cargo/config(\.toml)?|rebar\.config`,
    String.raw`pom\.xml|gradle\.properties|libs\.versions\.toml|build\.sbt|deps\.edn|project\.clj`,
    String.raw`Directory\.[^/]+\.props|[^/]+\.cabal|stack\.yaml|[^/]+\.opam|build\.zig\.zon|vcpkg\.json`,
    String.raw`[^/]+[.-]lock(b|file|\.json|\.yaml)?`,
  ].join('|')})$`,
);

export const decidesInstalls = (path: RawPath): boolean => isDependencyList(path) || SETTINGS.test(path);

/** A test for manifests, lockfiles, and the files that the `setup` command names. */
export function decidesSetup(command: RawPath): (path: RawPath) => boolean {
  const words = command.split(/[ \t\n;&|<>()='"]+/);
  const folders = changesOfFolder(command).reduce((known, { folder }) => afterEntering(known, folder), ['.']);
  const named = new Set(folders.flatMap((folder) => words.map((word) => posix.join(folder, word))));
  return (path) => named.has(path) || decidesInstalls(path);
}

const INSTALLED =
  /(^|\/)(node_modules|\.?venv|vendor|deps|\.bundle|\.yarn|\.pnp\.[^/]+|\.husky|[^/]+\.egg-info|__pycache__)(\/|$)/;

/** Whether `setup` left this path by installing packages. Anything else may have been built from the code. */
export const isInstalled = (root: RawPath): boolean => INSTALLED.test(root) || decidesInstalls(root);
