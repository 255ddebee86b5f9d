/** The entry of `sandbox.network` that gives jobs the machine's own network. */
export const OPEN = 'open';

/** Every address of the machine itself goes by this name. */
export const LOOPBACK = 'localhost';

const WEB_PORTS = [80, 443];
const ENTRY = /^((?:\*\.)?[\w-]+(?:\.[\w-]+)*|\[[\da-f]*:[\da-f]*:[\da-f:]*[\da-f]\])\.?(?::(\d{1,5}))?$/i;

/** A host may start with `*.`, which stands for any name under it. */
export interface Destination {
  host: string;
  port: number;
}

/** What an entry of `sandbox.network` names, which is nothing if it is malformed. */
export function destinationsOf(entry: string): Destination[] {
  const [, name, given] = ENTRY.exec(entry) ?? [];
  if (!name || entry === OPEN) return [];
  const host = canonicalHost(name);
  const ports = given ? [Number(given)] : host === LOOPBACK ? [] : WEB_PORTS;
  return ports.filter((port) => port > 0 && port < 65_536).map((port) => ({ host, port }));
}

export function canonicalHost(name: string): string {
  const host = name
    .toLowerCase()
    .replace(/^\[|\]$|\.$/g, '')
    .replace(/^::ffff:(?=\d+\.)/, '');
  return ['127.0.0.1', '::1', '0.0.0.0'].includes(host) ? LOOPBACK : host;
}

export const entryOf = ({ host, port }: Destination): string => `${host.includes(':') ? `[${host}]` : host}:${port}`;

export const isLoopback = (host: string): boolean => host === LOOPBACK || /^127(\.\d+){3}$/.test(host);

export const coversHost = (listed: string, host: string): boolean =>
  listed.startsWith('*.') ? host.endsWith(listed.slice(1)) : listed === host;

export const isAmong = (listed: Destination[], { host, port }: Destination): boolean =>
  listed.some((each) => each.port === port && coversHost(each.host, host));

/** The ports of the services on this machine that these entries name. */
export const servicesIn = (entries: string[] = []): number[] =>
  [...new Set(entries.flatMap(destinationsOf).flatMap(({ host, port }) => (isLoopback(host) ? port : [])))].sort(
    (a, b) => a - b,
  );
