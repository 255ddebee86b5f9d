import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { onTestFinished } from 'vitest';

/** Listens on loopback until the test ends, and gives the port. */
export async function listen(server, host = '127.0.0.1') {
  const connections = new Set();
  server.on('connection', (connection) => connections.add(connection.on('error', () => {})));
  await once(server.listen(0, host), 'listening');
  onTestFinished(() => {
    server.close();
    for (const connection of connections) connection.destroy();
  });
  return server.address().port;
}

/** A web server that remembers the path of each request. */
export async function webServer(answer = (_, response) => response.end('hello'), host = '127.0.0.1') {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    answer(request, response);
  });
  return { requests, server, port: await listen(server, host) };
}

/** Stands in for the user's own proxy, and so for the internet: every host that it is asked for is one web server. */
export async function upstreamProxy() {
  const site = await webServer((request, response) => response.end(`this is ${request.headers.host}`));
  const asked = [];
  const note = ({ method, url, headers }) => asked.push([method, url, headers['proxy-authorization']].join(' ').trim());
  const { server, port } = await webServer((request, response) => {
    note(request);
    response.end(`this is ${request.headers.host}`);
  });
  server.on('connect', (request, connection) => {
    note(request);
    connection.write('HTTP/1.1 200 OK\r\n\r\n');
    connection.pipe(connect(site.port, '127.0.0.1').on('error', () => {})).pipe(connection);
  });
  return { asked, port, env: { http_proxy: `http://127.0.0.1:${port}`, https_proxy: `http://127.0.0.1:${port}` } };
}
