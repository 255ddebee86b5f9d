import { readFileSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import { canonicalHost, isLoopback } from '../../../machines/commander/destinations.ts';
import { orUndefined } from '../../errors/or-undefined.ts';
import { trace } from '../parts/paths.ts';
import type { Seed } from '../parts/provision.ts';
import { aliasAt, NAME_SERVER } from './rules.ts';

/** The names that lead to this machine, and so in a job to the job's own loopback. */
export function ownNames(): string[] {
  const lines = (orUndefined(() => readFileSync('/etc/hosts', 'utf8')) ?? '').split('\n');
  const names = lines.flatMap((line) => {
    const [address = '', ...rest] = line.replace(/#.*/, '').trim().split(/\s+/);
    return address !== '0.0.0.0' && isLoopback(canonicalHost(address)) ? rest : [];
  });
  // The rest would be a list of advertisers to block.
  return [...new Set(['localhost', hostname(), ...names.slice(0, 200)])];
}

/** /etc/hosts and /etc/resolv.conf, for a network in which only these names lead anywhere. */
export function nameFiles(folder: string, own: string[], aliased: string[]): Seed[] {
  const hosts = [
    ...own.filter((name) => !aliased.includes(name)).map((name) => `127.0.0.1 ${name}`),
    '::1 localhost',
    ...aliased.map((host, index) => `${aliasAt(index)} ${host}`),
  ];
  const files = { '/etc/hosts': hosts.join('\n'), '/etc/resolv.conf': `nameserver ${NAME_SERVER}` };
  return Object.entries(files).flatMap(([path, text]) => {
    const [from, to] = [join(folder, basename(path)), trace(path)?.path];
    writeFileSync(from, `${text}\n`);
    return to ? { from, to } : [];
  });
}
