import { once } from 'node:events';
import { type ClientRequest, type RequestOptions, request } from 'node:http';
import { connect, type Socket } from 'node:net';
import { urlToHttpOptions } from 'node:url';
import { getProxyForUrl } from 'proxy-from-env';
import { type Destination, entryOf, isLoopback, LOOPBACK } from '../../../machines/commander/destinations.ts';

/** The proxy that the user's own programs would take. */
export function upstreamFor(scheme: 'http' | 'https', destination: Destination): URL | undefined {
  const proxy = isLoopback(destination.host) ? '' : getProxyForUrl(`${scheme}://${entryOf(destination)}`);
  return /^https?:/.test(proxy) ? new URL(proxy) : undefined;
}

export async function askUpstream(proxy: URL, { headers, ...options }: RequestOptions): Promise<ClientRequest> {
  const { auth, ...address } = urlToHttpOptions(proxy);
  const login = auth ? { 'proxy-authorization': `Basic ${Buffer.from(auth).toString('base64')}` } : {};
  const ask = proxy.protocol === 'https:' ? (await import('node:https')).request : request;
  return ask({ ...address, ...options, headers: { ...headers, ...login }, agent: false });
}

export async function dial(destination: Destination, proxy?: URL): Promise<Socket> {
  if (proxy) return tunnelThrough(proxy, entryOf(destination));
  const { host, port } = destination;
  if (host !== LOOPBACK) return connectTo(host, port);
  return connectTo('127.0.0.1', port).catch((error) => connectTo('::1', port).catch(() => Promise.reject(error)));
}

async function connectTo(host: string, port: number): Promise<Socket> {
  const socket = connect({ host, port, allowHalfOpen: true, noDelay: true, autoSelectFamilyAttemptTimeout: 2000 });
  await once(socket, 'connect');
  return socket;
}

async function tunnelThrough(proxy: URL, path: string): Promise<Socket> {
  const asking = await askUpstream(proxy, { method: 'CONNECT', path, headers: { host: path } });
  const [{ statusCode }, socket, head] = await once(asking.end(), 'connect');
  socket.unshift(head);
  if (statusCode === 200) return socket;
  socket.destroy();
  throw new Error(`the proxy ${proxy.host} answered ${statusCode}`);
}

/** Passes bytes both ways. Each side may stop sending while it still listens. */
export function splice(inner: Socket, outer: Socket): void {
  for (const [from, to] of [
    [inner, outer],
    [outer, inner],
  ] as const) {
    from.allowHalfOpen = true;
    from
      .on('error', () => to.destroy())
      .on('close', () => to.destroySoon())
      .pipe(to);
    if (from.destroyed) to.destroy();
  }
}
