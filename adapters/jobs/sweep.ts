import { setTimeout } from 'node:timers/promises';
import { CampaignError } from '../../machines/errors.ts';
import type { ProcessEntry, ProcessTable } from './process-table.ts';
import { type JobRecord, noteFlushed, reread } from './record.ts';
import { GRACE_MS } from './wrapper-script.ts';

// For so long after a command's exit, its pid cannot have come round to name a stranger's session.
const SESSION_TRUST_MS = 3000;
const IDLE_LOOKS = 5;
const PATIENCE_MS = 30_000;

export const isWrapperAlive = (table: ProcessTable, record: JobRecord): boolean =>
  table.find(record.pid)?.birth === record.birth;

/**
 * Returns the job's last record once nothing of it is alive. A job that was told to stop gets the rest of its grace,
 * and SIGTERM if `terminate` is set. What any other job left behind is killed at once.
 */
export async function sweep(table: ProcessTable, job: JobRecord, terminate = false): Promise<JobRecord> {
  const began = performance.now();
  const grace = graceLeft(job);
  const sessions = new Set<number>();
  const terminated = new Set<number>();
  let record = job;
  let idleLooks = 0;
  for (let look = 0; ; look++) {
    const processes = await table.scan();
    record = reread(record);
    const members = findMembers(processes, record, sessions);
    if (members.length === 0) return record;

    const elapsed = performance.now() - began;
    const hasWrapper = members.some(({ pid, birth }) => pid === record.pid && birth === record.birth);
    // The wrapper's own processes are left to write out the last of the output.
    const targets = hasWrapper ? members.filter(({ session }) => session !== record.pid) : members;
    if (elapsed >= grace || !hasWrapper) {
      for (const { pid } of targets) signal(pid, 'SIGKILL');
    } else if (terminate) {
      for (const { pid } of targets) if (!terminated.has(pid) && terminated.add(pid)) signal(pid, 'SIGTERM');
    }

    const isIdle = targets.length === 0 && members.every(({ isAsleep }) => isAsleep);
    idleLooks = isIdle ? idleLooks + 1 : 0;
    if (hasWrapper && (idleLooks > IDLE_LOOKS || elapsed > PATIENCE_MS / 2)) {
      // The pipes are empty, but something that cannot be traced to the job holds them open.
      noteFlushed(record);
      signal(-record.pid, 'SIGKILL');
    }
    if (elapsed > PATIENCE_MS) throw unkillable(record, members);
    await setTimeout(Math.min(2 * 2 ** look, 50));
  }
}

function graceLeft({ decision }: JobRecord): number {
  if (!decision || decision.reason === 'exited') return 0;
  return Math.min(GRACE_MS, decision.time + GRACE_MS - Date.now());
}

/**
 * A job starts in a new session, and a session can be entered only by birth. So its processes are those that carry its
 * marker, their descendants, and all who share a session with one of them. `sessions` remembers these between looks.
 */
function findMembers(processes: ProcessEntry[], record: JobRecord, sessions: Set<number>): ProcessEntry[] {
  const { commandPid, decision } = record;
  const ownSession = processes.find(({ pid }) => pid === process.pid)?.session;
  const candidates = processes.filter(({ session }) => session !== ownSession);
  const isFresh = decision?.reason === 'exited' && Math.abs(Date.now() - decision.time) < SESSION_TRUST_MS;
  if (commandPid && isFresh && !processes.some(({ pid }) => pid === commandPid)) sessions.add(commandPid);

  // Sessions that this process started belong to its other jobs, which saves reading most environments.
  const siblings = new Set(candidates.filter(({ parent }) => parent === process.pid).map(({ session }) => session));
  for (const entry of candidates) {
    const isWrapper = entry.pid === record.pid && entry.birth === record.birth;
    const isMarked = !siblings.has(entry.session) && entry.markers().some(({ token }) => token === record.token);
    if (isWrapper || isMarked) sessions.add(entry.session);
  }

  for (;;) {
    const members = candidates.filter(({ session }) => sessions.has(session));
    const pids = new Set(members.map(({ pid }) => pid));
    const children = candidates.filter(({ pid, parent }) => pids.has(parent) && !pids.has(pid));
    if (children.length === 0) return members;
    for (const { session } of children) sessions.add(session);
  }
}

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has gone, or is not ours to end. The next look tells which.
  }
}

const unkillable = ({ folder }: JobRecord, members: ProcessEntry[]): CampaignError =>
  new CampaignError(
    'INFRASTRUCTURE_FAILED',
    `The job in ${folder} left processes that SIGKILL does not end: ${members.map(({ pid }) => pid).join(', ')}. ` +
      'They may belong to another user, or wait for a dead disk. End them, then resume.',
  );
