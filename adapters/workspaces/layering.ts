import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { diskFiles } from '../disk/disk-files.ts';
import { listTree } from '../git/tree-entries.ts';
import { hasOverlays } from '../sandbox/overlays.ts';
import type { LayoutTrees } from './layout-trees.ts';
import type { SetupOutput } from './output-copies.ts';
import { createRecent } from './recent.ts';
import { removeTrees } from './removal.ts';
import type { Tools } from './slot.ts';

const BLOCK_BYTES = 4096;

/** Below this a copy is cheap, and its folders can be renamed, which those of a layer cannot. */
export const LAYERED_FROM_BYTES = 32 * 2 ** 20;

/** A `copy` has all its files. With `lent`, the output of `setup` is a layer under them. A `stack` has only what changed. */
export type Form = 'copy' | 'lent' | 'stack';

/** Decides which parts of a workspace are layers. */
export function createLayering({ vault, programs, env }: Tools, pool: string, fromBytes = LAYERED_FROM_BYTES) {
  const mark = join(pool, 'copies-only');
  const sizes = createRecent<number>();
  const trials = createRecent<boolean>();
  const works = () => trials([], () => hasOverlays(programs, env, pool, (name) => removeTrees(programs, pool, [name])));
  const bytesOf = ({ head, hidden }: LayoutTrees): Promise<number> =>
    sizes([hidden], async () =>
      (await listTree(vault, head.files, '-l')).reduce(
        (sum, { bytes }) => sum + Math.ceil(bytes / BLOCK_BYTES) * BLOCK_BYTES,
        0,
      ),
    );
  return {
    async formFor(trees: LayoutTrees, output: SetupOutput | undefined): Promise<Form> {
      if (existsSync(mark)) return 'copy';
      const isLarge = (await bytesOf(trees)) >= fromBytes;
      const form = isLarge ? 'stack' : (output?.bytes ?? -1) >= fromBytes ? 'lent' : 'copy';
      return form === 'copy' || (await works()) ? form : 'copy';
    },
    stop: (): void => diskFiles.write(mark, ''),
  };
}
