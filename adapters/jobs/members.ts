import { isOlder, type ProcessEntry } from './process-table.ts';
import type { JobRecord } from './record.ts';

// For so long after a command's exit, its pid cannot have come round to name a stranger's session.
const SESSION_TRUST_MS = 3000;

export interface Membership {
  members: ProcessEntry[];
  /** False when a process that may be the job's could not be read just now. */
  isCertain: boolean;
}

/**
 * A job starts in a new session, and a session can be entered only by birth. So its processes are those that carry its
 * marker, their descendants, and all who share a session with one of them. The finder remembers those sessions, since
 * ending a parent cuts its children loose.
 */
export function createMemberFinder(): (processes: ProcessEntry[], record: JobRecord) => Membership {
  const sessions = new Set<number>();
  return (processes, record) => {
    // A daemon that is older than the job may run a command with the job's environment. Its session stays its own.
    const foreign = sessionsOf(
      processes.filter(({ pid, birth }) => pid === process.pid || isOlder(birth, record.birth)),
    );
    // What this process started itself belongs to its other jobs, which saves reading most environments.
    const siblings = sessionsOf(processes.filter(({ parent }) => parent === process.pid && parent !== 1));
    const suspects = processes.filter(({ session }) => !foreign.has(session) && !siblings.has(session));
    const leader = recentLeader(processes, record);
    if (leader) sessions.add(leader);

    const members = new Set<ProcessEntry>();
    const pids = new Set<number>();
    let found = [
      ...processes.filter(({ pid, birth }) => pid === record.pid && birth === record.birth),
      ...suspects.filter((entry) => entry.markers()?.some(({ token }) => token === record.token)),
    ];
    do {
      for (const entry of found) {
        members.add(entry);
        pids.add(entry.pid);
        sessions.add(entry.session);
      }
      found = processes.filter(
        (entry) =>
          !members.has(entry) && !foreign.has(entry.session) && (sessions.has(entry.session) || pids.has(entry.parent)),
      );
    } while (found.length > 0);
    return { members: [...members], isCertain: suspects.every((entry) => entry.isAsleep || entry.markers()) };
  };
}

const sessionsOf = (processes: ProcessEntry[]): Set<number> => new Set(processes.map(({ session }) => session));

/** The session of a command that has just exited, which may still hold children that dropped the marker. */
function recentLeader(processes: ProcessEntry[], { commandPid, ending }: JobRecord): number | undefined {
  const isRecent = ending?.reason === 'exited' && Math.abs(Date.now() - ending.time) < SESSION_TRUST_MS;
  return isRecent && !processes.some(({ pid }) => pid === commandPid) ? commandPid : undefined;
}
