import { isAbsolute, join } from 'node:path';
import { smallText } from '../parts/paths.ts';
import type { Subject } from '../parts/provision.ts';
import {
  isCredentialName,
  isProxyName,
  isSecretName,
  secretsIn,
  variablesIn,
  withoutCredentials,
  withoutProxies,
} from './settings/credentials.ts';
import { settingsOf } from './settings/user-settings.ts';

const oneOf = (...names: string[]): RegExp => new RegExp(`^(${names.join(' ').replaceAll(' ', '|')})$`);

/** These name files and folders that tools read, which are shown too. */
const NAMES_PATHS = oneOf(
  'SSL_CERT_(FILE|DIR) NIX_SSL_CERT_FILE NODE_EXTRA_CA_CERTS (CURL|REQUESTS|AWS)_CA_BUNDLE GIT_SSL_CA(INFO|PATH)',
  'GRPC_DEFAULT_SSL_ROOTS_FILE_PATH HTTPLIB2_CA_CERTS CARGO_HTTP_CAINFO PIP_(CERT|FIND_LINKS|CONSTRAINT) DENO_CERT',
  'npm_config_cafile NPM_CONFIG_CAFILE UV_(FIND_LINKS|CONSTRAINT) LOCALE_ARCHIVE LOCPATH TZDIR TERMINFO(_DIRS)?',
  'JAVA_HOME(_\\d+_\\w+)? (JDK|GRAALVM|M2|MAVEN|GRADLE|KOTLIN|SCALA|CUDA|GEM|ANDROID|ANDROID_NDK)_HOME GOROOT',
  '(DOTNET|ANDROID_SDK|BOOST|FLUTTER|RBENV|NODENV|GOENV|VCPKG)_ROOT (CUDA|ROCM|GEM|NODE)_PATH OPENSSL_(\\w+_)?DIR',
  '(LD_)?LIBRARY_PATH CPATH C(PLUS)?_INCLUDE_PATH PKG_CONFIG_(PATH|LIBDIR) CMAKE_(PREFIX_PATH|TOOLCHAIN_FILE)',
  'LIBCLANG_PATH PYTHON(PATH|HOME) PERL5LIB CLASSPATH CONDA_PREFIX ASDF_DIR NODE_OPTIONS',
  'CHROME_(BIN|PATH) PUPPETEER_EXECUTABLE_PATH',
);

const PLAIN = oneOf(
  'PATH HOME USER LOGNAME SHELL LANG LANGUAGE LC_[A-Z]+ TZ TERM COLORTERM (NO|FORCE)_COLOR CLICOLOR(_FORCE)? CI',
  'TMPDIR XDG_(CACHE|CONFIG|DATA|STATE)_HOME XDG_(CONFIG|DATA)_DIRS SOURCE_DATE_EPOCH IS_SANDBOX CAMPAIGN_JOB_\\w+',
  'CC CXX CPP FC AR AS LD NM RANLIB STRIP (C|CXX|CPP|F|LD|MAKE)FLAGS (A|UB|L|T|M)SAN_OPTIONS \\w+_NUM_THREADS',
  'OPENBLAS_(CORETYPE|L2_SIZE) CUDA_VISIBLE_DEVICES NIX_(CC|BINTOOLS|CFLAGS|LDFLAGS|LD|PROFILES|STORE)\\w*',
  'GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL|DATE) EMAIL GIT_CONFIG_(GLOBAL|NOSYSTEM) GIT_(EXEC_PATH|LFS_SKIP_SMUDGE)',
  'NODE_(ENV|NO_WARNINGS) PNPM_HOME BUN_INSTALL DENO_(DIR|INSTALL) PYTHON[A-Z]* PYTEST_ADDOPTS VIRTUAL_ENV CONDARC',
  'GO(PATH|BIN|CACHE|MODCACHE|ENV|FLAGS|OS|ARCH|AMD64|ARM|ARM64|DEBUG|EXPERIMENT|MAXPROCS|GC|MEMLIMIT|TOOLCHAIN)',
  'GO(PROXY|NOPROXY|PRIVATE|SUMDB|NOSUMDB|INSECURE|VCS|111MODULE) RUBY(OPT|_VERSION) MIX_ENV',
  '_?JAVA_(OPTS|OPTIONS|TOOL_OPTIONS) JDK_JAVA_OPTIONS (MAVEN|GRADLE|SBT)_OPTS MAVEN_ARGS GRADLE_USER_HOME',
  'PLAYWRIGHT_(BROWSERS_PATH|DOWNLOAD_HOST|SKIP_\\w+) CYPRESS_(CACHE_FOLDER|INSTALL_BINARY|DOWNLOAD_MIRROR)',
  'PUPPETEER_(CACHE_DIR|SKIP_\\w+) DOTNET_(CLI_\\w+|NOLOGO)',
);

/** A toolchain's whole family, in which some are credentials. */
const FAMILIES =
  /^(npm_config_|NPM_CONFIG_|pnpm_config_|RUST(C|DOC|FLAGS|FMT|UP_|_)|(YARN|COREPACK|BUN_CONFIG|PIP|PIPX|PIPENV|UV|POETRY|PDM|TOX|CONDA|MAMBA|CARGO|CGO|CMAKE|CCACHE|BUNDLE|MVNW|ORG_GRADLE_PROJECT|NVM|FNM|VOLTA|PYENV|RBENV|NODENV|ASDF|MISE|SDKMAN)_)/;
// Gradle's properties have any name, and Bundler names a credential after its host.
const UNNAMED_CREDENTIALS = /^(ORG_GRADLE_PROJECT_|BUNDLE_(?!MIRROR__|BUILD__).*__)/;
const FOR_PUBLISHING = /^(UV_PUBLISH_|CARGO_REGISTRY_TOKEN$|POETRY_PYPI_TOKEN)/;
const SERVICES_OUTSIDE = oneOf('SSH_AUTH_SOCK DBUS_SESSION_BUS_ADDRESS DISPLAY WAYLAND_DISPLAY TMUX WSL_INTEROP');
const PROXIES = /^(https?|ftp|all|no)_proxy$/i;
// Package managers put variables into these, and some refuse to start when one is not set.
const PROJECT_SETTINGS = ['.npmrc', '.yarnrc.yml', 'bunfig.toml', 'requirements.txt', 'Pipfile', '.mvn/settings.xml'];

/** What a job keeps of its environment, for its toolchains and by `sandbox.env`. */
export function allowedVariables(subject: Subject): NodeJS.ProcessEnv {
  const { command, confinement } = subject;
  const referred = referredTo(subject);
  const allowed: NodeJS.ProcessEnv = {};
  for (const [name, given] of Object.entries(command.env)) {
    if (given === undefined || isProxyName(name) || FOR_PUBLISHING.test(name)) continue;
    const isCredential = isRegistryCredential(name, referred);
    if (!isCredential && !isForToolchain(name) && !referred.plain.has(name)) continue;
    const value = withoutProxies(given);
    if (confinement.purpose === 'own-setup') allowed[name] = value;
    else if (!isCredential) allowed[name] = withoutCredentials(value);
    else if (referred.inProject.has(name)) allowed[name] = '';
  }
  const all = Object.entries({ ...allowed, ...listedVariables(subject) });
  return Object.fromEntries(all.filter(([name]) => !SERVICES_OUTSIDE.test(name) && !PROXIES.test(name)));
}

/** The credentials that `setup` gets from the environment on the user's own tree. */
export function secretsInVariables(subject: Subject): string[] {
  const referred = referredTo(subject);
  const listed = listedVariables(subject);
  return Object.entries(allowedVariables(subject)).flatMap(([name, value = '']) => {
    const isSecret = referred.secret.has(name) || isSecretName(name) || name.startsWith('BUNDLE_');
    const isGuarded = isRegistryCredential(name, referred) && !/user(name)?$/i.test(name);
    return name in listed ? [] : secretsIn(name, value, isSecret && isGuarded);
  });
}

/** What toolchains' variables name, such as certificates and libraries. */
export const pathsInVariables = (env: NodeJS.ProcessEnv): string[] =>
  Object.entries(env)
    .flatMap(([name, value = '']) => (NAMES_PATHS.test(name) ? [value, ...value.split(/[\s:="]+/)] : []))
    .filter((path) => isAbsolute(path) && !path.startsWith('//'));

export const isForToolchain = (name: string): boolean => isPlain(name) || FAMILIES.test(name);

const isPlain = (name: string): boolean => PLAIN.test(name) || NAMES_PATHS.test(name);

function isRegistryCredential(name: string, { secret, plain, inProject }: Referred): boolean {
  if (isPlain(name)) return false;
  if (secret.has(name)) return true;
  if (!FAMILIES.test(name) && !plain.has(name)) return inProject.has(name);
  return isCredentialName(name) || UNNAMED_CREDENTIALS.test(name);
}

/** The variables that settings refer to. */
interface Referred {
  /** By the user's files, as a credential. */
  secret: Set<string>;
  /** By the user's files, otherwise. */
  plain: Set<string>;
  /** By the workspace. A candidate can add any name here, so these are only ever given as credentials. */
  inProject: Set<string>;
}

function referredTo(subject: Subject): Referred {
  const { command, confinement } = subject;
  const settings = settingsOf(subject).flatMap((file) => file.settings);
  const open = settings.flatMap(({ value, isCredential }) => (isCredential ? [] : withoutCredentials(value)));
  const plain = new Set(open.flatMap(variablesIn));
  const secret = settings.flatMap(({ value }) => variablesIn(value)).filter((name) => !plain.has(name));
  const lines = PROJECT_SETTINGS.flatMap((name) => smallText(join(command.cwd, name))?.split('\n') ?? []).filter(
    (line) => !/^\s*[#;]/.test(line),
  );
  const inProject = lines.flatMap(variablesIn);
  const secretInProject = lines
    .filter(
      (line) => confinement.purpose === 'own-setup' && (isCredentialName(line) || withoutCredentials(line) !== line),
    )
    .flatMap(variablesIn);
  return { plain, secret: new Set([...secret, ...secretInProject]), inProject: new Set(inProject) };
}

/** A model's credential has been taken out of the command's environment. Its name or its family brings it back. */
function listedVariables({ command, confinement: { env: patterns = [] }, inherited }: Subject): NodeJS.ProcessEnv {
  const isListed = (name: string): boolean =>
    patterns.some((pattern) => {
      if (!pattern.endsWith('*')) return pattern === name;
      const isFamily = pattern.endsWith('_*') && !/^(GIT|CAMPAIGN|NODE)_/.test(name);
      return name.startsWith(pattern.slice(0, -1)) && (name in command.env || isFamily);
    });
  if (patterns.length === 0) return {};
  return Object.fromEntries(Object.entries({ ...inherited, ...command.env }).filter(([name]) => isListed(name)));
}
