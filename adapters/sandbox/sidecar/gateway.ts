import type { Socket as Datagrams } from 'node:dgram';
import type { Server, Socket } from 'node:net';
import {
  canonicalHost,
  coversHost,
  entryOf,
  isAmong,
  isLoopback,
  LOOPBACK,
} from '../../../machines/commander/destinations.ts';
import { aliasAt, type NetworkRules } from '../network/rules.ts';
import { createTrafficLog } from '../network/traffic.ts';
import { serveNames } from './names.ts';
import { dial, splice, upstreamFor } from './outbound.ts';
import { createProxy, type Gate } from './proxy.ts';
import type { Turns } from './turns.ts';

const MOST_ALIASES = 60_000;
const FIRST_WORD_MS = 500;

/** The only way out of a job's network. It serves each socket that the listener hands over. */
export function createGateway(rules: NetworkRules, turns: Turns): (name: unknown, socket: unknown) => void {
  const { allowed, aliased } = rules;
  const note = createTrafficLog(rules.folder);
  const hostAt = new Map(aliased.map((host, index) => [aliasAt(index), host]));
  const aliasOf = new Map([...hostAt].map(([alias, host]) => [host, alias]));

  const admit: Gate = async (destination, connection) => {
    const isAllowed = allowed === 'anything' || isAmong(allowed, destination);
    note(isAllowed ? 'reached' : 'blocked', entryOf(destination));
    if (isAllowed && isLoopback(destination.host)) await turns.beforeUse(destination.port, connection);
    return isAllowed;
  };

  function addressOf(host: string): string | undefined {
    if (host.endsWith(`.${LOOPBACK}`)) return '127.0.0.1';
    if (allowed !== 'anything' && !allowed.some((listed) => coversHost(listed.host, host)))
      return void note('blocked', host);
    if (!aliasOf.has(host) && hostAt.size < MOST_ALIASES) {
      aliasOf.set(host, aliasAt(hostAt.size));
      hostAt.set(aliasAt(hostAt.size), host);
    }
    return aliasOf.get(host);
  }

  /** The address that a program dialled tells which host it meant. */
  async function relay(connection: Socket): Promise<void> {
    connection.allowHalfOpen = true;
    connection.setNoDelay().on('error', () => {});
    const address = canonicalHost(connection.localAddress ?? '');
    const destination = { host: hostAt.get(address) ?? address, port: connection.localPort ?? 0 };
    if (!(await admit(destination, connection))) return turnAway(connection);
    const scheme = ({ 80: 'http', 443: 'https' } as const)[destination.port];
    splice(connection, await dial(destination, scheme && upstreamFor(scheme, destination)));
  }

  const proxy = createProxy(admit);
  return (name, socket) => {
    if (name === 'names') return serveNames(socket as Datagrams, addressOf);
    (socket as Server)
      .on('error', () => {})
      .on('connection', (connection) => {
        if (name === 'proxy') proxy.emit('connection', connection);
        else relay(connection).catch(() => turnAway(connection));
      });
  };
}

/** Not before the client has spoken, if it does: Node's `fetch` never settles on a connection that ends sooner. */
function turnAway(connection: Socket): void {
  const reset = (): unknown => connection.destroyed || connection.resetAndDestroy();
  connection.once('data', reset).setTimeout(FIRST_WORD_MS, reset);
}
