import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, readSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { withDescriptor } from '../disk/disk-files.ts';
import { orUndefined } from '../errors/or-undefined.ts';
import { findMarkers, type JobMarker } from './markers.ts';

export interface ProcessEntry {
  pid: number;
  parent: number;
  /** Where `ps` shows no sessions, the process group. */
  session: number;
  /** When the process began. With its pid, that names it for good. */
  birth: string;
  isAsleep: boolean;
  /** Undefined while the environment reads as empty, which it does in the middle of an exec. */
  markers(): JobMarker[] | undefined;
}

/** The machine's live processes. Zombies are not among them. */
export interface ProcessTable {
  find(pid: number): ProcessEntry | undefined;
  /** A list made after this call. Callers in one turn of the event loop share it. */
  scan(): Promise<ProcessEntry[]>;
}

export function createProcessTable(): ProcessTable {
  const reader = process.platform === 'linux' ? procReader() : psReader();
  let next: Promise<ProcessEntry[]> | undefined;
  return {
    find: reader.find,
    scan() {
      next ??= setImmediate().then(() => {
        next = undefined;
        return reader.list();
      });
      return next;
    },
  };
}

/** Whether one birth surely came before another. */
export function isOlder(birth: string, other: string): boolean {
  const [clock, time] = birth.split('/');
  const [otherClock, otherTime] = other.split('/');
  return clock === otherClock && Number(time) < Number(otherTime);
}

const KERNEL_THREAD_FLAG = 0x0020_0000;

function procReader() {
  const boot = readProc('/proc/sys/kernel/random/boot_id').trim();
  const buffer = Buffer.allocUnsafe(2048);
  const seesKernel = readProc('/proc/2/stat').startsWith('2 (kthreadd) ');

  function find(pid: number): ProcessEntry | undefined {
    const stat = readProc(`/proc/${pid}/stat`, buffer);
    // The name comes first, in brackets, and may hold anything.
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ', 20);
    const [state, parent, , session, , , flags] = fields;
    const isDead = (state === 'Z' || state === 'X') && Number(fields[17]) <= 1;
    if (!stat || isDead || Number(flags) & KERNEL_THREAD_FLAG) return undefined;
    let markers: JobMarker[] | undefined;
    return {
      pid,
      parent: Number(parent),
      session: Number(session),
      birth: `${boot}/${fields[19]}`,
      isAsleep: state === 'S',
      markers() {
        const environment = markers ? '' : readProc(`/proc/${pid}/environ`);
        if (environment) markers = findMarkers(environment);
        return markers;
      },
    };
  }

  function list(): ProcessEntry[] {
    // Most processes of a quiet machine are the kernel's threads, and their parent lists them in one read.
    const kernelThreads = seesKernel ? readProc('/proc/2/task/2/children').split(' ') : [];
    const entries = new Map<number, ProcessEntry | undefined>(kernelThreads.map((pid) => [Number(pid), undefined]));
    // Twice, because a daemon's parent may fork and exit while the first list is being read.
    for (let pass = 0; pass < 2; pass++) {
      for (const pid of readdirSync('/proc').map(Number)) if (pid && !entries.has(pid)) entries.set(pid, find(pid));
    }
    return [...entries.values()].filter((entry) => entry !== undefined);
  }

  return { find, list };
}

/** Empty when the process is gone or is another user's. A buffer saves a scan most of its system calls. */
function readProc(path: string, buffer?: Buffer): string {
  const read = (): string =>
    buffer
      ? withDescriptor(path, (descriptor) => buffer.toString('latin1', 0, readSync(descriptor, buffer)))
      : readFileSync(path, 'utf8');
  return orUndefined(read, ['ENOENT', 'ESRCH', 'EACCES', 'EPERM']) ?? '';
}

function psReader() {
  function list(...selection: string[]): ProcessEntry[] {
    const columns = 'pid=,ppid=,pgid=,state=,lstart=,command=';
    const { stdout, error } = spawnSync('/bin/ps', [...selection, '-wwE', '-o', columns], {
      encoding: 'utf8',
      env: { LC_ALL: 'C', TZ: 'UTC' },
      maxBuffer: Number.POSITIVE_INFINITY,
    });
    if (error) throw error;
    const rows = stdout.matchAll(/^ *(\d+) +(\d+) +(\d+) +([^Z\s])\S* +(.{24})(.*)$/gm);
    return [...rows].map(([, pid, parent, group, state, started = '', command = '']) => ({
      pid: Number(pid),
      parent: Number(parent),
      session: Number(group),
      birth: `epoch/${Date.parse(`${started} UTC`)}`,
      isAsleep: state === 'S' || state === 'I',
      markers: () => findMarkers(command),
    }));
  }
  return { find: (pid: number) => list('-p', String(pid))[0], list: () => list('-ax') };
}
