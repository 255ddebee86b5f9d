import { writeFileSync } from 'node:fs';
import { constants, setPriority } from 'node:os';
import { orUndefined } from '../errors/or-undefined.ts';
import type { ProcessTable } from './process-table.ts';
import { type JobRecord, reread } from './record.ts';
import { isWrapperAlive } from './sweep.ts';

const NICENESS = constants.priority.PRIORITY_BELOW_NORMAL;
// The kernel lets an ordinary user change one autogroup in a tenth of a second.
const RETRY_MS = 150;

/** Call before the wrapper starts its command, which inherits the priority. */
export function lowerPriority(table: ProcessTable, job: JobRecord): void {
  // It fails when the coordinator already runs at a lower priority than this.
  orUndefined(() => setPriority(job.pid, NICENESS));
  if (process.platform === 'linux') lowerAutogroupSoon(table, job);
}

/** Linux shares the processor between sessions first, and a process's own priority counts only inside its session. */
function lowerAutogroupSoon(table: ProcessTable, job: JobRecord): void {
  setTimeout(() => {
    try {
      const record = reread(job);
      if (record.ending || !isWrapperAlive(table, record)) return;
      const { commandPid } = record;
      if (!commandPid || table.find(commandPid)?.session !== commandPid) return lowerAutogroupSoon(table, job);
      writeFileSync(`/proc/${commandPid}/autogroup`, String(NICENESS), { flag: 'r+' });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'EAGAIN') lowerAutogroupSoon(table, job);
    }
  }, RETRY_MS).unref();
}
