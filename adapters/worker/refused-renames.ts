import { join } from 'node:path';
import { FILES } from '../jobs/record.ts';
import { createPrograms } from '../processes/programs.ts';

/** The words for EXDEV. The code itself is in too many sources that an agent may read. */
const REFUSED_RENAME = '[Cc]ross-device link';

/** Whether a job's output tells of an overlay's refusal to rename a folder of its layers. */
export async function tellsOfRefusedRename(folder: string): Promise<boolean> {
  const logs = [FILES.stdout, FILES.stderr].map((name) => join(folder, name));
  return (await createPrograms().attempt(['grep', '-qs', REFUSED_RENAME, ...logs])).ok;
}
