/** The names of lockfiles, and of the manifests that they are made from. */
const LOCKFILES: [lockfile: RegExp, manifest: RegExp][] = [
  [
    /^(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?|deno\.lock)$/,
    /^(package\.json|pnpm-workspace\.yaml|deno\.jsonc?)$/,
  ],
  [/^Cargo\.lock$/, /^Cargo\.toml$/],
  [/^go\.(work\.)?sum$/, /^go\.(mod|work)$/],
  [/^((poetry|uv|pdm|pixi|requirements(-dev)?)\.lock|pylock\.toml)$/, /^(pyproject|pixi)\.toml$/],
  [/^(dev-)?requirements.*\.txt$/, /^(dev-)?requirements.*\.in$/],
  [/^Pipfile\.lock$/, /^Pipfile$/],
  [/^Gemfile\.lock$/, /^Gemfile$|\.gemspec$/],
  [/^composer\.lock$/, /^composer\.json$/],
  [/^mix\.lock$/, /^mix\.exs$/],
  [/^pubspec\.lock$/, /^pubspec\.yaml$/],
  [/^Package\.resolved$/, /^Package\.swift$/],
  [/^Podfile\.lock$/, /^Podfile$/],
  [/^packages\.lock\.json$/, /\.(cs|fs|vb)proj$/],
  [/gradle\.lockfile$/, /\.gradle(\.kts)?$/],
  [/^flake\.lock$/, /^flake\.nix$/],
  [/^MODULE\.bazel\.lock$/, /^MODULE\.bazel$/],
  [/^conan\.lock$/, /^conanfile\.(txt|py)$/],
  [/^Chart\.lock$/, /^Chart\.yaml$/],
  [/^Manifest\.toml$/, /^Project\.toml$/],
];

const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

export const isLockfile = (path: string): boolean => LOCKFILES.some(([lockfile]) => lockfile.test(nameOf(path)));

const DEPENDENCY_LIST = new RegExp(
  LOCKFILES.flat()
    .map(({ source }) => source)
    .join('|'),
);

export const isDependencyList = (path: string): boolean => DEPENDENCY_LIST.test(nameOf(path));

/** A workspace has one lockfile at its top, for the manifests below it. */
export const lockedBy = (lockfile: string, manifest: string): boolean =>
  manifest.startsWith(lockfile.slice(0, -nameOf(lockfile).length)) &&
  LOCKFILES.some(([lock, source]) => lock.test(nameOf(lockfile)) && source.test(nameOf(manifest)));
