import { readFileSync } from 'node:fs';
import { orUndefined } from '../../errors/or-undefined.ts';

// Each costs the job a moment of its start.
const MOST_PORTS = 500;

// As the kernel prints 127.x.x.x, ::1 and the address that stands for all, in state LISTEN.
const ON_LOOPBACK = /^ *\d+: (?:(?:0{16}FFFF0000)?\w{6}7F|0{24}01000000|0+):(\w{4}) \S+ 0A /gm;

/** Where something listens on this machine's loopback now. */
export function listeningPorts(): number[] {
  const tables = ['tcp', 'tcp6'].map((name) => orUndefined(() => readFileSync(`/proc/net/${name}`, 'utf8')));
  const ports = [...tables.join('\n').matchAll(ON_LOOPBACK)].map(([, port = '']) => Number.parseInt(port, 16));
  return [...new Set(ports)].slice(0, MOST_PORTS);
}
