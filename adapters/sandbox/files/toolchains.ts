import type { TellingName } from './telling-files.ts';

// Where toolchains keep things, as templates for `Places`.

/** Written to, so the job has its own even where a variable puts them in a system folder. */
export const WORKING_FOLDERS = [
  ...['$XDG_CACHE_HOME', '$XDG_CONFIG_HOME', '$XDG_DATA_HOME', '$XDG_STATE_HOME', '$npm_config_cache'],
  ...['$COREPACK_HOME', '$PIP_CACHE_DIR', '$UV_CACHE_DIR', '$CARGO_HOME', '$CARGO_TARGET_DIR', '$RUSTUP_HOME'],
  ...['$GOPATH', '$GOMODCACHE', '$GOCACHE', '$MAVEN_REPOSITORY', '$GRADLE_USER_HOME', '$MISE_DATA_DIR', '$CCACHE_DIR'],
];

/** Shown whole, because their programs find them by habit and not by a link. */
export const INSTALLED = [
  ...['$NVM_DIR', '$VOLTA_HOME', '$PYENV_ROOT', '$ASDF_DATA_DIR', '$SDKMAN_DIR', '$FNM_DIR', '$XDG_DATA_HOME/fnm'],
  ...['$MISE_DATA_DIR/plugins', '$HOME/.tool-versions', '$HOME/.m2/toolchains.xml'],
  ...['$HOME/.ghcup', '$HOME/.opam', '$HOME/.elan', '$HOME/.julia/juliaup', '$HOME/.rvm', '$HOME/.gem/ruby'],
  ...['$XDG_DATA_HOME/gem/ruby'],
];

/** Each entry of these is a whole installation. The job reads those that there are, and may add its own. */
export const SHELVES = [
  ...['$COREPACK_HOME/v1/pnpm', '$COREPACK_HOME/v1/yarn', '$COREPACK_HOME/v1/npm', '$RUSTUP_HOME/toolchains'],
  ...['$PLAYWRIGHT_BROWSERS_PATH', '$CYPRESS_CACHE_FOLDER', '$XDG_CACHE_HOME/node-gyp', '$UV_PYTHON_INSTALL_DIR'],
  ...['$PUPPETEER_CACHE_DIR/chrome', '$PUPPETEER_CACHE_DIR/chrome-headless-shell', '$MISE_DATA_DIR/installs'],
  ...['$GRADLE_USER_HOME/jdks'],
];

/** Shelves that are on `PATH`, where `setup` may install programs. */
export const PROGRAM_SHELVES = ['$HOME/.local/bin', '$CARGO_HOME/bin', '$GOPATH/bin'];

interface Ecosystem {
  /** A project with one of these among its `ProjectFiles` uses it. */
  manifests: TellingName[];
  /** The user's caches, which a job borrows. */
  caches: string[];
  /** Keeps a job with no network from asking for an index that it has. */
  offline?: Record<string, string>;
}

export const CARGO_GIT_DATABASES = '$CARGO_HOME/git/db';

export const ECOSYSTEMS: Ecosystem[] = [
  {
    manifests: ['Cargo.toml'],
    caches: ['$CARGO_HOME/registry/cache', '$CARGO_HOME/registry/index', CARGO_GIT_DATABASES],
    offline: { CARGO_NET_OFFLINE: 'true' },
  },
  { manifests: ['uv.lock'], caches: [], offline: { UV_OFFLINE: '1' } },
  { manifests: ['pom.xml'], caches: ['$MAVEN_REPOSITORY', '$HOME/.m2/wrapper'] },
  {
    manifests: ['build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts'],
    caches: ['$GRADLE_USER_HOME/caches/modules-2', '$GRADLE_USER_HOME/wrapper/dists'],
  },
];

/** What tools rewrite in a cache, as patterns for `find -path`. These are copied, and the rest is linked. */
export const REWRITTEN_IN_CACHES = [
  ...['*.lock', '*.lck', '*.bin', '*.properties', '*.repositories', '*.lastUpdated', '*/maven-metadata*'],
  ...['*-SNAPSHOT/*', '*/config.json', '*HEAD', '*/refs/*', '*/packed-refs'],
];

/** What `setup` leaves that only another `setup` has a use for. */
export const INSTALLERS_CACHES = [
  ...['$npm_config_cache/_cacache', '$XDG_CACHE_HOME/pnpm-store', '$XDG_CACHE_HOME/pnpm', '$XDG_CACHE_HOME/yarn'],
  ...['$PIP_CACHE_DIR', '$HOME/.bun/install/cache'],
];

/** Of these caches only the downloaded part is passed on. The tool makes the rest from it again. */
export const ARCHIVES_IN = { $GOMODCACHE: 'cache', '$GRADLE_USER_HOME/caches': 'modules-2' };

/** What `setup` leaves that is unpacked again from its archives, or that describes a process which has ended. */
export const LEFTOVERS = [
  ...['$CARGO_HOME/registry/src', '$CARGO_HOME/git/checkouts', '$GRADLE_USER_HOME/daemon', '$npm_config_cache/_logs'],
  ...['$npm_config_cache/_update-notifier-last-checked'],
];
