import { setTimeout } from 'node:timers/promises';
import { CampaignError } from '../../machines/errors.ts';
import { sendSignal } from '../processes/send-signal.ts';
import { createMemberFinder } from './members.ts';
import type { ProcessEntry, ProcessTable } from './process-table.ts';
import { type JobRecord, noteFlushed, reread } from './record.ts';
import { GRACE_MS } from './wrapper-script.ts';

const IDLE_LOOKS = 5;
const DOUBTFUL_LOOKS = 3;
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
  const findMembers = createMemberFinder();
  const terminated = new Set<number>();
  let record = job;
  let idleLooks = 0;
  let doubtfulLooks = 0;
  for (let look = 0; ; look++) {
    const processes = await table.scan();
    record = reread(record);
    const { members, isCertain } = findMembers(processes, record);
    if (members.length === 0 && (isCertain || ++doubtfulLooks > DOUBTFUL_LOOKS)) return record;

    const elapsed = performance.now() - began;
    const hasWrapper = members.some(({ pid, birth }) => pid === record.pid && birth === record.birth);
    // The wrapper's own processes are left to write out the last of the output.
    const targets = hasWrapper ? members.filter(({ session }) => session !== record.pid) : members;
    if (elapsed >= grace || !hasWrapper) {
      for (const { pid } of targets) sendSignal(pid, 'SIGKILL');
    } else if (terminate) {
      // Once each: many programs take a second SIGTERM as an order to skip their clean-up.
      for (const { pid } of targets) if (!terminated.has(pid)) sendSignal(pid, 'SIGTERM');
      for (const { pid } of targets) terminated.add(pid);
    }

    const isIdle = targets.length === 0 && members.every(({ isAsleep }) => isAsleep);
    idleLooks = isIdle ? idleLooks + 1 : 0;
    if (hasWrapper && (idleLooks > IDLE_LOOKS || elapsed > PATIENCE_MS / 2)) {
      // The pipes are empty, but something that cannot be traced to the job holds them open.
      noteFlushed(record);
      sendSignal(-record.pid, 'SIGKILL');
    }
    if (elapsed > PATIENCE_MS) throw unkillable(record, members);
    await setTimeout(Math.min(2 * 2 ** look, 50));
  }
}

function graceLeft({ ending }: JobRecord): number {
  if (!ending || ending.reason === 'exited') return 0;
  return Math.min(GRACE_MS, ending.time + GRACE_MS - Date.now());
}

const unkillable = ({ folder }: JobRecord, members: ProcessEntry[]): CampaignError =>
  new CampaignError(
    'INFRASTRUCTURE_FAILED',
    `The job in ${folder} left processes that SIGKILL does not end: ${members.map(({ pid }) => pid).join(', ')}. ` +
      'They may belong to another user, or wait for a dead disk. End them, then resume.',
  );
