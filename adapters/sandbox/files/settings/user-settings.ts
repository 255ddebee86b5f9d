import { dirname, isAbsolute, join, resolve } from 'node:path';
import { orUndefined } from '../../../errors/or-undefined.ts';
import { namesIn, smallText } from '../../parts/paths.ts';
import { placesOf } from '../../parts/places.ts';
import type { Subject } from '../../parts/provision.ts';
import {
  isCredentialName,
  isProxyName,
  isSecretName,
  secretsIn,
  withoutCredentials,
  withoutProxies,
} from './credentials.ts';
import { FORMATS, type Visit } from './formats.ts';
import { secretsInScript } from './script-credentials.ts';
import { SOURCES, type Source } from './sources.ts';
import { isForToolchain } from './variable-names.ts';

// Settings that name a file or folder which a tool only reads.
const NAMES_A_PATH = /(^|[._-])(cafile|cert|cainfo|sslca(info|path)|ssl_verify|find-links|java\.home|linker)$/i;
// What build scripts read: a compiler or library for one target, and any switch, small number or path.
const NAME_FOR_BUILDS = /^((TARGET_|HOST_)?(CC|CXX|AR|C(XX)?FLAGS)|PKG_CONFIG|BINDGEN)(_|$)|_(DIR|PATH|TARGET|LOG)$/;
const VALUE_FOR_BUILDS = /^(true|false|on|off|\d{1,4}|\.{0,2}(\/[\w.@-]{1,24})+\/?)$/;
const MOST_REMEMBERED = 200;

export interface Setting {
  key: string;
  value: string;
  isCredential: boolean;
}

/** One of the user's files, read. */
export interface SettingsFile {
  path: string;
  text: string;
  source: Source;
  /** Those that some job may get. */
  settings: Setting[];
  /** The text for jobs that get no credential. Empty if the file is not understood. */
  publicText: string;
  hasNothingToHide: boolean;
  secrets: string[];
  /** What its settings name, such as a bundle of certificates. */
  paths: string[];
}

/** The files in which the user configures toolchains. */
export function settingsOf(subject: Subject): SettingsFile[] {
  const places = placesOf(subject);
  const files = new Map<string, SettingsFile>();
  function add(path: string, source: Source): void {
    const file = !files.has(path) && settingsAt(path, source, subject.home);
    if (!file) return;
    files.set(path, file);
    for (const { key, value } of file.settings)
      if (key === 'include.path') add(resolve(dirname(path), pathIn(value, subject.home)), source);
  }
  for (const source of SOURCES) for (const path of places(...source.paths).flatMap(filesAt)) add(path, source);
  return [...files.values()];
}

export function settingsAt(path: string, source: Source, home: string): SettingsFile | undefined {
  const text = smallText(path);
  return text === undefined ? undefined : remembered(path, text, source, home);
}

const filesAt = (path: string): string[] =>
  path.endsWith('/*') ? namesIn(dirname(path)).map((name) => join(dirname(path), name)) : [path];

const parsed = new Map<string, SettingsFile>();

function remembered(path: string, text: string, source: Source, home: string): SettingsFile {
  const key = `${home}\0${path}`;
  const known = parsed.get(key);
  if (known?.text === text && known.source === source) return known;
  if (parsed.size > MOST_REMEMBERED) parsed.clear();
  const file = readSettings(path, text, source, home);
  parsed.set(key, file);
  return file;
}

export function readSettings(path: string, text: string, source: Source, home: string): SettingsFile {
  const settings: Setting[] = [];
  let isChanged = false;
  const publicText = rewrite(text, source, (key, given) => {
    const value = valueFor(key, given, source);
    const isCredential = !source.variables?.test(key) && isCredentialKey(key, source);
    if (isWanted(key, source)) settings.push({ key, value, isCredential });
    const blank = source.keepsNames ? '' : undefined;
    const result = isWanted(key, source) ? (isCredential ? blank : withoutCredentials(value)) : undefined;
    isChanged ||= result !== given;
    return result;
  });
  const named = settings.filter(({ key, isCredential }) => !isCredential && NAMES_A_PATH.test(key));
  return {
    ...{ path, text, source, settings, publicText: publicText ?? '' },
    // A comment may hold an old token.
    hasNothingToHide: publicText !== undefined && !isChanged && !/^\s*[#;]|<!--|\s[#;]/m.test(text),
    secrets: settings.flatMap((setting) => secretsOf(setting, source)),
    paths: named.map(({ value }) => pathIn(value, home)).filter((value) => isAbsolute(value)),
  };
}

function secretsOf({ key, value, isCredential }: Setting, { format }: Source): string[] {
  if (format === 'netrc') return secretsIn('password', /password (\S+)/.exec(value)?.[1] ?? '');
  if (format === 'script') return secretsInScript(value).flatMap((secret) => secretsIn('password', secret));
  const isLogin = isCredential && !/provider/.test(key) && /^[^\s/:]+:[^\s/]+$/.test(value);
  return secretsIn(key, value, isLogin || isSecretName(key));
}

/** The text for a job. With `hosts` it has the credentials, and of a `.netrc` only those for these hosts. */
export function copyOf({ text, source, publicText }: SettingsFile, hosts?: string[]): string {
  if (!hosts) return publicText;
  const isGiven = (key: string): boolean => (source.format === 'netrc' ? hosts.includes(key) : isWanted(key, source));
  return rewrite(text, source, (key, value) => (isGiven(key) ? valueFor(key, value, source) : undefined)) ?? '';
}

/** The folders that settings move, by their names in `Places`. */
export function foldersMovedBy(files: SettingsFile[], home: string): NodeJS.ProcessEnv {
  const names = new Map([
    ['GOPATH', 'GOPATH'],
    ['GOMODCACHE', 'GOMODCACHE'],
    ['settings.localRepository', 'MAVEN_REPOSITORY'],
    ['cache', 'npm_config_cache'],
  ]);
  const moves = files.flatMap(({ settings }) => settings).filter(({ key }) => names.has(key));
  return Object.fromEntries(moves.reverse().map(({ key, value }) => [names.get(key), pathIn(value, home)]));
}

/** A variable that builds have no use for is left empty, for every job. Cargo refuses an entry that has no value. */
function valueFor(key: string, value: string, { variables }: Source): string {
  const name = variables?.exec(key)?.[1];
  if (name === undefined || /\.(force|relative)$/.test(key)) return withoutProxies(value);
  const isForBuilds = isForToolchain(name) || NAME_FOR_BUILDS.test(name) || VALUE_FOR_BUILDS.test(value);
  return isForBuilds && !isCredentialName(name) ? withoutProxies(value) : '';
}

const rewrite = (text: string, { format }: Source, visit: Visit): string | undefined =>
  orUndefined(() => FORMATS[format](text, visit));

// The keys of a `.netrc` are hosts, and so are those of npm that start with two slashes.
const isWanted = (key: string, { only, format }: Source): boolean =>
  (only?.test(key) ?? true) && (format === 'netrc' || key.startsWith('//') || !isProxyName(key));

/** Only the last part of a key says what it is: `registries.secret-lab.index` is an address. */
const isCredentialKey = (key: string, { secret }: Source): boolean =>
  Boolean(secret?.test(key)) ||
  isCredentialName(
    key
      .replace(/\.value$/, '')
      .replace(/^.*\./, '')
      .replace(/^"?@.*:/, ''),
  ) ||
  withoutCredentials(key) !== key;

function pathIn(value: string, home: string): string {
  const [, inHome, rest = ''] = /^"?(?:file:\/\/)?(~|\$\{(?:user\.home|HOME)\})?(.*?)"?$/s.exec(value) ?? [];
  return inHome ? join(home, rest) : rest;
}
