import type { FORMATS } from './formats.ts';

/** A kind of file in which the user configures a toolchain. */
export interface Source {
  format: keyof typeof FORMATS;
  /** Templates for `Places`. A last part of `*` stands for each file. */
  paths: string[];
  /** No job gets any other key. */
  only?: RegExp;
  /** Keys that are credentials, beside those that are named like one. */
  secret?: RegExp;
  /** A credential is left empty, because a build that names a missing one fails. */
  keepsNames?: boolean;
  /** Keys that set a variable, whose name it captures. */
  variables?: RegExp;
}

const EVERY_KEY = /^/;

export const SOURCES: Source[] = [
  {
    format: 'ini',
    paths: ['$npm_config_userconfig', '$npm_config_globalconfig', '/etc/npmrc', '$XDG_CONFIG_HOME/pnpm/rc'],
    secret: /^\/\//,
  },
  { format: 'ini', paths: ['$XDG_CONFIG_HOME/pnpm/auth.ini'], secret: /^\/\// },
  { format: 'yaml', paths: ['$XDG_CONFIG_HOME/pnpm/config.yaml', '$HOME/.yarnrc.yml'] },
  { format: 'yarn', paths: ['$HOME/.yarnrc'] },
  { format: 'toml', paths: ['$HOME/.bunfig.toml', '$XDG_CONFIG_HOME/.bunfig.toml'] },
  { format: 'json', paths: ['$COREPACK_HOME/lastKnownGood.json'] },
  {
    format: 'pip',
    paths: ['$PIP_CONFIG_FILE', '$XDG_CONFIG_HOME/pip/pip.conf', '$HOME/.pip/pip.conf', '/etc/pip.conf'],
  },
  { format: 'pip', paths: ['/etc/xdg/pip/pip.conf', '$VIRTUAL_ENV/pip.conf'] },
  { format: 'toml', paths: ['$UV_CONFIG_FILE', '$XDG_CONFIG_HOME/uv/uv.toml', '/etc/uv/uv.toml'] },
  { format: 'toml', paths: ['$XDG_CONFIG_HOME/pypoetry/config.toml'] },
  {
    format: 'toml',
    paths: ['$XDG_DATA_HOME/uv/credentials/credentials.toml', '$XDG_CONFIG_HOME/pypoetry/auth.toml'],
    only: /^(credential|http-basic)/,
    secret: EVERY_KEY,
  },
  { format: 'yaml', paths: ['$CONDARC', '$HOME/.condarc', '$HOME/.mambarc', '$CONDA_PREFIX/.condarc'] },
  { format: 'toml', paths: ['$CARGO_HOME/config.toml', '$CARGO_HOME/config'], variables: /^env\.([^.]+)/ },
  { format: 'toml', paths: ['$RUSTUP_HOME/settings.toml'] },
  // The token for crates.io only publishes.
  {
    format: 'toml',
    paths: ['$CARGO_HOME/credentials.toml', '$CARGO_HOME/credentials'],
    only: /^registries\./,
    secret: EVERY_KEY,
  },
  { format: 'ini', paths: ['$GOENV'] },
  {
    format: 'xml',
    paths: ['$JAVA_USER_HOME/.m2/settings.xml', '$MAVEN_PREFIX/conf/settings.xml', '$MAVEN_HOME/conf/settings.xml'],
    secret: /^settings\.servers\./,
  },
  { format: 'xml', paths: ['$JAVA_USER_HOME/.m2/settings-security.xml'], secret: EVERY_KEY },
  {
    format: 'properties',
    paths: ['$GRADLE_USER_HOME/gradle.properties'],
    // People name their own properties as they like.
    secret: /^(?!org\.gradle\.(?!project\.)|kotlin\.|android\.|.*(url|uri|version|enabled)$)/i,
    keepsNames: true,
  },
  {
    format: 'script',
    paths: ['$GRADLE_USER_HOME/init.gradle', '$GRADLE_USER_HOME/init.gradle.kts', '$GRADLE_USER_HOME/init.d/*'],
  },
  { format: 'yaml', paths: ['$HOME/.gemrc'] },
  // Bundler names a credential after its host.
  { format: 'yaml', paths: ['$HOME/.bundle/config'], secret: /^BUNDLE_(?!MIRROR__|BUILD__).*__/ },
  {
    format: 'toml',
    paths: ['$MISE_GLOBAL_CONFIG_FILE', '$MISE_CONFIG_DIR/config.toml'],
    only: /^(tools|settings|plugins|(tool_)?alias)\./,
  },
  {
    format: 'ini',
    paths: ['$GIT_CONFIG_GLOBAL', '$XDG_CONFIG_HOME/git/config'],
    only: /^((user|author|committer)\.(name|email)|init\.defaultbranch|core\.(autocrlf|eol)|include\.path|safe\..*|filter "lfs"\..*|http\.sslca(info|path)|url "http.*\.insteadof)$/i,
  },
  { format: 'ini', paths: ['/etc/gitconfig'] },
  { format: 'netrc', paths: ['$NETRC'], secret: EVERY_KEY },
];

// Every version and environment has its own, whether or not it is the active one.
const IN_INSTALLATIONS: [RegExp, Source][] = [
  [/\/\.?npmrc$/, { format: 'ini', paths: [], secret: /^\/\// }],
  [/\/pip\.conf$/, { format: 'pip', paths: [] }],
  [/\/(\.?(conda|mamba)rc|condarc\.d\/[^/]+)$/, { format: 'yaml', paths: [] }],
  [/\/conda-meta\/state$/, { format: 'json', paths: [], variables: /^env_vars\.(.+)/ }],
  [/\/conf\/settings\.xml$/, { format: 'xml', paths: [], secret: /^settings\.servers\./ }],
];

/** The kind of settings that a file in an installation holds, if any. */
export const sourceInInstallation = (path: string): Source | undefined =>
  IN_INSTALLATIONS.find(([place]) => place.test(path))?.[1];
