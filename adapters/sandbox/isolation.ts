import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { findProgram } from '../processes/find-program.ts';
import type { Network } from './network/access.ts';

const [CAP_NET_ADMIN, CAP_SYS_ADMIN] = [1n << 12n, 1n << 21n];
const NEEDED = CAP_NET_ADMIN | CAP_SYS_ADMIN;

/**
 * Root keeps its capabilities unless told otherwise, and could undo the mounts with them. There is no
 * --die-with-parent: it would turn SIGTERM into SIGKILL, and the job's wrapper ends the namespace anyway.
 */
const ALWAYS = ['--unshare-pid', '--unshare-ipc', '--cap-drop', 'ALL'];

/** The rest of a command line that tries the isolation, and does nothing. */
export const TRIAL = '--ro-bind / / --dev /dev --proc /proc -- /bin/sh -c :'.split(' ');

const TRIAL_MS = 10_000;

const nesting = new Map<string, boolean>();
let capabilities: bigint | undefined;

/** The start of bubblewrap's command line: the namespaces, and no mounts. */
export function isolation(bubblewrap: string, { kind, addresses }: Pick<Network, 'kind' | 'addresses'>): string[] {
  if (kind === 'relayed' && canNest(bubblewrap)) return nested(bubblewrap, addresses);
  return [
    bubblewrap,
    ...(isPrivileged() ? [] : ['--unshare-user']),
    ...(kind === 'shared' ? [] : ['--unshare-net']),
    ...ALWAYS,
  ];
}

/** An outer bubblewrap makes the network and prepares it, which takes rights that the job's own must not have. */
function nested(bubblewrap: string, addresses: string[]): string[] {
  const as = (user = 0, group = 0): string[] =>
    isPrivileged() ? [] : ['--unshare-user', '--uid', `${user}`, '--gid', `${group}`];
  const ip = addresses.length > 0 && findProgram('ip', '/usr/sbin:/usr/bin:/sbin:/bin');
  const script = [
    'echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start || exit',
    ...(ip ? addresses.map((address) => `${ip} address add ${address} dev lo 2>/dev/null`) : []),
    'exec "$@"',
  ];
  return [
    ...[bubblewrap, ...as(), '--unshare-net', '--cap-add', 'ALL', '--dev-bind', '/', '/'],
    ...['--', '/bin/sh', '-c', script.join('\n'), 'network'],
    ...[bubblewrap, ...as(process.getuid?.(), process.getgid?.()), ...ALWAYS],
  ];
}

/** Some AppArmor profiles forbid it. Ports under 1024 are then reached only through the proxy. */
function canNest(bubblewrap: string): boolean {
  const known = nesting.get(bubblewrap);
  if (known !== undefined) return known;
  const trial = [...nested(bubblewrap, []).slice(1), ...TRIAL];
  const { status } = spawnSync(bubblewrap, trial, { stdio: 'ignore', timeout: TRIAL_MS, killSignal: 'SIGKILL' });
  // A trial that was cut short says nothing of the next.
  if (status !== null) nesting.set(bubblewrap, status === 0);
  return status === 0;
}

/** Root in a container is not, and needs a user namespace like anyone else. */
function isPrivileged(): boolean {
  if (process.getuid?.() !== 0) return false;
  capabilities ??= BigInt(`0x${/^CapEff:\s*(\w+)/m.exec(readFileSync('/proc/self/status', 'utf8'))?.[1] ?? 0}`);
  return (capabilities & NEEDED) === NEEDED;
}
