import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type Server, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { canonicalHost, type Destination, entryOf } from '../../../machines/commander/destinations.ts';
import { askUpstream, dial, splice, upstreamFor } from './outbound.ts';

/** Whether a connection may go there. It may have to wait for its turn. */
export type Gate = (destination: Destination, connection: Socket) => Promise<boolean>;

const refusal = (destination: Destination): string =>
  `The sandbox blocks ${entryOf(destination)}, which is not in sandbox.network`;

const destinationOf = ({ hostname, port }: URL): Destination => ({
  host: canonicalHost(hostname),
  port: Number(port || 80),
});

/** An HTTP proxy, for programs that follow the proxy variables. It never opens an encrypted connection. */
export function createProxy(admit: Gate): Server {
  async function tunnel({ url }: IncomingMessage, connection: Socket, head: Buffer): Promise<void> {
    const destination = destinationOf(new URL(`http://${url}`));
    if (!(await admit(destination, connection)))
      return void connection.end(`HTTP/1.1 403 ${refusal(destination)}\r\n\r\n`);
    const outer = await dial(destination, upstreamFor('https', destination));
    connection.setNoDelay().write('HTTP/1.1 200 OK\r\n\r\n');
    outer.write(head);
    splice(connection, outer);
  }

  async function forward(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = new URL(incoming.url ?? '');
    if (url.protocol !== 'http:') throw new Error('only CONNECT reaches an https address');
    const destination = destinationOf(url);
    if (!(await admit(destination, incoming.socket)))
      return void response.writeHead(403).end(`${refusal(destination)}\n`);
    const { 'proxy-connection': _, ...given } = incoming.headers;
    const options = { method: incoming.method, headers: { ...given, host: url.host } };
    const upstream = upstreamFor('http', destination);
    const outer = upstream ? undefined : await dial(destination);
    const outgoing = upstream
      ? await askUpstream(upstream, { ...options, path: url.href })
      : request({ ...options, path: url.pathname + url.search, createConnection: () => outer });
    response.on('close', () => (outer ?? outgoing).destroy());
    const [answer]: IncomingMessage[] = await once(incoming.pipe(outgoing.on('error', () => {})), 'response');
    if (!answer) return;
    response.writeHead(answer.statusCode ?? 502, answer.rawHeaders).flushHeaders();
    await pipeline(answer, response);
  }

  return createServer({ requestTimeout: 0 })
    .on('request', (incoming, response) =>
      forward(incoming, response).catch((error) =>
        response.headersSent ? response.destroy() : response.writeHead(502).end(`${error.message}\n`),
      ),
    )
    .on('connect', (incoming, connection: Socket, head) => {
      connection.on('error', () => {});
      tunnel(incoming, connection, head).catch((error) =>
        connection.end(`HTTP/1.1 502 Bad Gateway\r\n\r\n${error.message}\n`),
      );
    });
}
