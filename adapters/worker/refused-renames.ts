import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { orUndefined } from '../errors/or-undefined.ts';
import { FILES } from '../jobs/record.ts';

/** The words for EXDEV, which start with a capital or not. The code itself is in too many sources that an agent may read. */
const REFUSED_RENAME = 'ross-device link';

/** Whether a job's output tells of an overlay's refusal to rename a folder of its layers. */
export const tellsOfRefusedRename = (folder: string): boolean =>
  [FILES.stdout, FILES.stderr].some((name) =>
    orUndefined(() => readFileSync(join(folder, name)))?.includes(REFUSED_RENAME),
  );
