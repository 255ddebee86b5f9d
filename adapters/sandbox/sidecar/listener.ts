import { createSocket, type Socket } from 'node:dgram';
import { once } from 'node:events';
import { createServer, type Server } from 'node:net';
import { NAME_SERVER, PROXY_PORT } from '../network/rules.ts';

/** Runs in the job's network before the job. A socket stays in the network that it was made in, whoever holds it. */
async function handOver(name: string, socket: Server | Socket): Promise<void> {
  try {
    await once(socket, 'listening');
  } catch (error) {
    // Where low ports are forbidden, the proxy serves alone.
    if ((error as NodeJS.ErrnoException).code === 'EACCES') return;
    throw error;
  }
  await new Promise((sent) => process.send?.(name, socket, {}, sent));
}

async function handOverAll(ports: number[]): Promise<void> {
  await Promise.all([
    handOver('names', createSocket('udp4').bind(53, NAME_SERVER)),
    ...ports.map((port) => handOver(port === PROXY_PORT ? 'proxy' : 'port', createServer().listen(port))),
  ]);
  process.exit(0);
}

void handOverAll(process.argv.slice(2).map(Number));
