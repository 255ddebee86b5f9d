import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { JobResult } from '../../actors/ports/jobs.ts';
import type { Trial } from '../../actors/ports/worker.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { createPrograms } from '../processes/programs.ts';
import type { Workspace } from '../workspaces/workspaces.ts';
import { junitPathIn } from './check-job.ts';

const REFUSED_RENAME = 'EXDEV|[Cc]ross-device|CrossesDevices';

const markIn = (folder: string): string => join(folder, 'on-overlay');

/** No proof, baseline or measurement rests on an overlay, which is not quite what a fresh clone is. */
export const needsCopy = ({ input, tree, bench, explains, checks }: Trial): boolean =>
  Boolean(bench || explains) || tree === input || checks.some(({ ownBuild }) => ownBuild);

/** Kept beside the job, for whoever adopts it. */
export function noteOverlay(folder: string, { layers }: Workspace): void {
  if (layers) diskFiles.write(markIn(folder), '');
  else diskFiles.remove(markIn(folder));
}

/** Whether a red run may be the overlay's fault, which refuses to rename a folder of its layers. */
export async function blamesOverlay(folder: string, job: JobResult): Promise<boolean> {
  if (!existsSync(markIn(folder))) return false;
  const logs = [job.stdoutPath, job.stderrPath, dirname(junitPathIn(folder))];
  return (await createPrograms().attempt(['grep', '-rqsE', '-D', 'skip', REFUSED_RENAME, ...logs])).ok;
}
