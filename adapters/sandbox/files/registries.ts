import { join } from 'node:path';
import { hostAndPortOf } from '../parts/addresses.ts';
import { namesIn, smallText } from '../parts/paths.ts';
import { placesOf } from '../parts/places.ts';
import type { Subject } from '../parts/provision.ts';
import { isProxyName, withoutCredentials } from './settings/credentials.ts';
import { settingsOf } from './settings/user-settings.ts';
import { isForToolchain } from './variables.ts';

const PUBLIC = [
  ...['registry.npmjs.org', 'registry.yarnpkg.com', 'repo.yarnpkg.com', 'nodejs.org', 'cdn.playwright.dev'],
  ...['pypi.org', 'files.pythonhosted.org', 'releases.astral.sh', 'conda.anaconda.org', 'repo.anaconda.com'],
  ...['index.crates.io', 'static.crates.io', 'static.rust-lang.org', 'proxy.golang.org', 'sum.golang.org'],
  ...['repo.maven.apache.org', 'repo1.maven.org', 'plugins.gradle.org', 'plugins-artifacts.gradle.org'],
  ...['services.gradle.org', 'rubygems.org', 'index.rubygems.org'],
].map((host) => `${host}:443`);

const NAMES_A_REGISTRY =
  /registr|index|mirror|repo(?!rt)|channel|source|find.links|url\b|_url|dist_server|download_host|^GO(PROXY|SUMDB)$/i;
// Go names these hosts with no scheme.
const NAMES_GO_HOSTS = /^GO(PROXY|SUMDB|PRIVATE|NOPROXY)$/;
// Maven's own settings block plain HTTP with a mirror at this address.
const NOWHERE = /^0\.0\.0\.0:/;

/** The package registries that the user's configuration names, and the usual ones, as `host:port`. */
export function registriesOf(subject: Subject): string[] {
  const { env } = subject.command;
  const settings = [
    ...Object.entries(env).flatMap(([key, value = '']) => (isForToolchain(key) ? { key, value } : [])),
    ...settingsOf(subject).flatMap((file) => file.settings),
  ];
  const configured = settings.flatMap(({ key, value }) => {
    const expanded = value.replace(/\$\{(?:env\.)?(\w+)\}/g, (reference, name) => env[name] ?? reference);
    return registriesInSetting(key, expanded);
  });
  const named = [...configured, ...(subject.confinement.registries ?? [])];
  return [...new Set([...named, ...cargoDownloadHosts(subject, named), ...PUBLIC])];
}

export function registriesInSetting(key: string, value: string): string[] {
  if (NAMES_GO_HOSTS.test(key)) return value.split(/[,|\s]+/).flatMap(goHost);
  // npm keeps a registry's credentials under its address.
  if (key.startsWith('//')) return addressesIn(`https:${key}`);
  return NAMES_A_REGISTRY.test(key) && !isProxyName(key) && !/publish/i.test(key) ? addressesIn(value) : [];
}

/** The `host:port` of each HTTP address in a text. */
export function addressesIn(text: string): string[] {
  return [...withoutCredentials(text).matchAll(/(https?):\/\/([\w.:[\]-]+)(?![\w.:[\]$*{-])/gi)]
    .flatMap(([address]) => hostAndPortOf(address))
    .filter((found) => !NOWHERE.test(found));
}

function goHost(entry: string): string[] {
  if (entry.includes('://')) return addressesIn(entry);
  const [, host, port = '443'] = /^((?:\*\.)?[\w-]+(?:\.[\w-]+)+)(?::(\d+))?(?:[/+]|$)/.exec(entry) ?? [];
  return host && !/^\*\.\w+$/.test(host) ? [`${host}:${port}`] : [];
}

/** A sparse index names the host of its crates. That is known once the user's cargo has read the index. */
function cargoDownloadHosts(subject: Subject, registries: string[]): string[] {
  const [indexes = ''] = placesOf(subject)('$CARGO_HOME/registry/index');
  const hosts = registries.map((address) => address.replace(/:\d+$/, ''));
  return namesIn(indexes)
    .filter((name) => hosts.includes(name.replace(/-[0-9a-f]+$/, '')))
    .flatMap((name) =>
      addressesIn(/"dl"\s*:\s*"([^"]*)/.exec(smallText(join(indexes, name, 'config.json')) ?? '')?.[1] ?? ''),
    );
}
