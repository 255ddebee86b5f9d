import { posix } from 'node:path';
import type { RawPath } from '../git/raw-path.ts';

/** The names of files that decide what a package manager installs. */
const MANIFEST = new RegExp(
  `(^|/)(${[
    String.raw`package\.(json5?|yaml)|npm-shrinkwrap\.json|pnpm-workspace\.yaml|\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.[cm]js`,
    String.raw`bunfig\.toml|deno\.jsonc?|\.nvmrc|\.node-version|\.tool-versions|\.?mise\.toml|patches/[^/]+\.patch`,
    String.raw`pyproject\.toml|setup\.(py|cfg)|Pipfile|\.python-version|environment\.ya?ml|pixi\.toml`,
    String.raw`[^/]*(requirements|constraints)[^/]*\.(txt|in)|requirements/[^/]+\.(txt|in)`,
    String.raw`Cargo\.toml|rust-toolchain(\.toml)?|\.cargo/config(\.toml)?|go\.(mod|sum|work)`,
    String.raw`Gemfile|[^/]+\.gemspec|composer\.json|mix\.exs|rebar\.config|pubspec\.yaml|Package\.(swift|resolved)`,
    String.raw`pom\.xml|[^/]+\.gradle(\.kts)?|gradle\.properties|libs\.versions\.toml|build\.sbt|deps\.edn|project\.clj`,
    String.raw`[^/]+\.(cs|fs|vb)proj|Directory\.[^/]+\.props|[^/]+\.cabal|stack\.yaml|[^/]+\.opam|build\.zig\.zon`,
    String.raw`conanfile\.(txt|py)|vcpkg\.json|MODULE\.bazel|flake\.nix|(Project|Manifest)\.toml`,
    String.raw`[^/]+[.-]lock(b|file|\.json|\.yaml)?`,
  ].join('|')})$`,
);

export const isManifest = (path: RawPath): boolean => MANIFEST.test(path);

/** A test for manifests, lockfiles, and the files that the `setup` command names. */
export function decidesSetup(command: RawPath): (path: RawPath) => boolean {
  const words = command.split(/[ \t\n;&|<>()='"]+/);
  const named = new Set(foldersOf(command).flatMap((folder) => words.map((word) => posix.join(folder, word))));
  return (path) => named.has(path) || MANIFEST.test(path);
}

const CHANGE_OF_FOLDER = /(?:^|[ \t\n;&|(])cd +(?:-- +)?((?:'[^']*'|"[^"]*"|\\.|[^ \t\n;&|()'"\\])+)/g;

/** Where a command's paths may start: at the top, or in a folder that it changes to. */
function foldersOf(command: RawPath): RawPath[] {
  const folders = ['.'];
  for (const [, word = ''] of command.matchAll(CHANGE_OF_FOLDER)) {
    const target = word.replace(/'([^']*)'|"([^"]*)"|\\(.)/g, '$1$2$3');
    // One in a subshell leaves the next where the first began.
    folders.push(...new Set([folders[0], folders[1], folders.at(-1)].map((from = '.') => posix.join(from, target))));
  }
  return folders;
}

const INSTALLED =
  /(^|\/)(node_modules|\.?venv|vendor|deps|\.bundle|\.yarn|\.pnp\.[^/]+|\.husky|[^/]+\.egg-info|__pycache__)(\/|$)/;

/** Whether `setup` left this path by installing packages. Anything else may have been built from the code. */
export const isInstalled = (root: RawPath): boolean => INSTALLED.test(root) || MANIFEST.test(root);
