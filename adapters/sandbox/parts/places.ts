import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { findProgram } from '../../processes/find-program.ts';
import { accountHome, trace } from './paths.ts';
import type { Subject } from './provision.ts';

/** The variables that move a toolchain's folder, and where it is without them. */
const USUAL: Record<string, string> = {
  XDG_CACHE_HOME: '$HOME/.cache',
  XDG_CONFIG_HOME: '$HOME/.config',
  XDG_DATA_HOME: '$HOME/.local/share',
  XDG_STATE_HOME: '$HOME/.local/state',
  npm_config_cache: '$HOME/.npm',
  npm_config_userconfig: '$HOME/.npmrc',
  npm_config_globalconfig: '$NODE_PREFIX/etc/npmrc',
  PNPM_HOME: '$XDG_DATA_HOME/pnpm',
  COREPACK_HOME: '$XDG_CACHE_HOME/node/corepack',
  PLAYWRIGHT_BROWSERS_PATH: '$XDG_CACHE_HOME/ms-playwright',
  CYPRESS_CACHE_FOLDER: '$XDG_CACHE_HOME/Cypress',
  PUPPETEER_CACHE_DIR: '$HOME/.cache/puppeteer',
  PIP_CACHE_DIR: '$XDG_CACHE_HOME/pip',
  UV_PYTHON_INSTALL_DIR: '$XDG_DATA_HOME/uv/python',
  CARGO_HOME: '$HOME/.cargo',
  RUSTUP_HOME: '$HOME/.rustup',
  GOPATH: '$HOME/go',
  GOMODCACHE: '$GOPATH/pkg/mod',
  GOENV: '$XDG_CONFIG_HOME/go/env',
  MAVEN_REPOSITORY: '$JAVA_USER_HOME/.m2/repository',
  GRADLE_USER_HOME: '$JAVA_USER_HOME/.gradle',
  MISE_DATA_DIR: '$XDG_DATA_HOME/mise',
  MISE_CONFIG_DIR: '$XDG_CONFIG_HOME/mise',
  NETRC: '$HOME/.netrc',
  GIT_CONFIG_GLOBAL: '$HOME/.gitconfig',
  NVM_DIR: '$HOME/.nvm',
  VOLTA_HOME: '$HOME/.volta',
  PYENV_ROOT: '$HOME/.pyenv',
  ASDF_DATA_DIR: '$HOME/.asdf',
  SDKMAN_DIR: '$HOME/.sdkman',
};

/** Turns templates such as `$CARGO_HOME/bin` into paths. One whose variable has no value is left out. */
export type Places = (...templates: string[]) => string[];

/** `configured` has the folders that a tool's own settings move. A variable wins over them. */
export function placesOf({ command: { env }, home }: Subject, configured: NodeJS.ProcessEnv = {}): Places {
  const prefixOf = (name: string): string | undefined => {
    const real = trace(findProgram(name, env.PATH) ?? '/')?.path;
    return real && real !== '/' ? dirname(dirname(real)) : undefined;
  };
  const javaOptions = [env.MAVEN_OPTS, env.GRADLE_OPTS, env.JAVA_OPTS, env.JAVA_TOOL_OPTIONS].join(' ');
  const javaProperty = (name: string): string | undefined => javaOptions.split(`-D${name}=`)[1]?.split(/\s/)[0];
  const derived: Record<string, () => string | undefined> = {
    HOME: () => home,
    // Java asks the account database, and ignores HOME.
    JAVA_USER_HOME: () => javaProperty('user.home') ?? accountHome() ?? home,
    MAVEN_REPOSITORY: () => javaProperty('maven.repo.local'),
    NODE_PREFIX: () => prefixOf('node'),
    MAVEN_PREFIX: () => prefixOf('mvn'),
  };
  const known = new Map<string, string | undefined>();

  function folderOf(name: string): string | undefined {
    if (!known.has(name)) {
      const given = [derived[name]?.(), env[name], env[name.toUpperCase()], configured[name]];
      const found = given.map((value) => value?.split(delimiter)[0]).find((value) => value && isAbsolute(value));
      known.set(name, found ?? expand(USUAL[name] ?? '')[0]);
    }
    return known.get(name);
  }

  function expand(template: string): string[] {
    const [, name, rest = ''] = /^(?:\$(\w+))?(.*)$/.exec(template) ?? [];
    const path = name ? folderOf(name) && join(folderOf(name) ?? '', rest, '.') : rest;
    return path ? [path] : [];
  }

  return (...templates) => [...new Set(templates.flatMap(expand))];
}
