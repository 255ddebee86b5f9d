import { isAbsolute, join } from 'node:path';
import { isProxyVariable } from '../parts/addresses.ts';
import { smallText } from '../parts/paths.ts';
import type { Subject } from '../parts/provision.ts';
import { projectFoldersOf } from './project.ts';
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
import { FAMILIES, isForToolchain, isPlain, NAMES_PATHS, oneOf } from './settings/variable-names.ts';

export { isForToolchain };

const NAMES_A_TOOLCHAIN = /(HOME(_\w+)?|ROOT|^ASDF_DIR|^CONDA_PREFIX)$/;
const NAMES_MODULES = oneOf('PYTHONPATH PERL5LIB NODE_PATH CLASSPATH');
const NAMES_LIBRARIES = oneOf('(LD_)?LIBRARY_PATH CPATH C(PLUS)?_INCLUDE_PATH');
// Gradle's properties have any name, and Bundler names a credential after its host.
const UNNAMED_CREDENTIALS = /^(ORG_GRADLE_PROJECT_|BUNDLE_(?!MIRROR__|BUILD__).*__)/;
const FOR_PUBLISHING = /^(UV_PUBLISH_|CARGO_REGISTRY_TOKEN$|POETRY_PYPI_TOKEN)/;
const SERVICES_OUTSIDE = oneOf('SSH_AUTH_SOCK DBUS_SESSION_BUS_ADDRESS DISPLAY WAYLAND_DISPLAY TMUX WSL_INTEROP');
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
  return Object.fromEntries(all.filter(([name]) => !SERVICES_OUTSIDE.test(name) && !isProxyVariable(name)));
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

/** Those of them that are a toolchain's own folder, which is often a clone. */
export const toolchainsInVariables = (env: NodeJS.ProcessEnv): string[] => pathsNamedBy(env, NAMES_A_TOOLCHAIN);

/** Those of them that are searched for modules or libraries. An `include` is left out, since headers have any name. */
export const codeInVariables = (env: NodeJS.ProcessEnv): string[] => [
  ...pathsNamedBy(env, NAMES_MODULES),
  ...pathsNamedBy(env, NAMES_LIBRARIES).filter((path) => !/\/include(\/|$)/.test(path)),
];

const pathsNamedBy = (env: NodeJS.ProcessEnv, names: RegExp): string[] =>
  pathsInVariables(Object.fromEntries(Object.entries(env).filter(([name]) => names.test(name))));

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
  const { confinement } = subject;
  const settings = settingsOf(subject).flatMap((file) => file.settings);
  const open = settings.flatMap(({ value, isCredential }) => (isCredential ? [] : withoutCredentials(value)));
  const plain = new Set(open.flatMap(variablesIn));
  const secret = settings.flatMap(({ value }) => variablesIn(value)).filter((name) => !plain.has(name));
  const lines = projectFoldersOf(subject)
    .flatMap((folder) => PROJECT_SETTINGS.flatMap((name) => smallText(join(folder, name))?.split('\n') ?? []))
    .filter((line) => !/^\s*[#;]/.test(line));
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
