import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createRecent } from '../../actors/host/recent.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { hasOverlays, TRIAL_PREFIX } from '../sandbox/overlays.ts';
import { diskUseOf, sizeOfTree, type TreeSize } from './footprint.ts';
import type { LayoutTrees } from './layout-trees.ts';
import type { SetupOutput } from './output-copies.ts';
import { removeTrees } from './removal.ts';
import type { Form, Tools } from './slot.ts';

/** Below this a copy is cheap, and its folders can be renamed, which those of a layer cannot. */
const LAYERED_FROM_BYTES = 32 * 2 ** 20;

/** Given when every occupant is a job in this package's sandbox, which can show a workspace anywhere, and over layers. */
export interface PoolSandbox {
  env: NodeJS.ProcessEnv;
  layeredFromBytes?: number;
}

/** Decides which parts of a workspace are layers. */
export function createLayering(tools: Tools, pool: string, sandbox: PoolSandbox | undefined) {
  const { programs, env } = tools;
  const { layeredFromBytes = LAYERED_FROM_BYTES } = { ...sandbox };
  const mark = join(pool, 'copies-only');
  const sizes = createRecent<TreeSize>();
  const trials = createRecent<boolean>();
  // With its own trial go those that a kill cut short. What their children still write goes the next time.
  const removeTrials = () =>
    removeTrees(
      programs,
      pool,
      diskFiles.list(pool).filter((name) => name.startsWith(TRIAL_PREFIX)),
    ).catch(() => {});
  const works = () => trials([], () => hasOverlays(programs, env, pool, removeTrials));
  // Later inputs are taken to be as large as the first.
  const sizeOf = ({ head, hidden }: LayoutTrees) => sizes([hidden], () => sizeOfTree(tools, head.files));

  async function formFor(trees: LayoutTrees, output: SetupOutput | undefined): Promise<Form> {
    if (!sandbox || existsSync(mark)) return 'copy';
    const isLarge = (await sizeOf(trees)).files >= layeredFromBytes;
    const form = isLarge ? 'stack' : (output?.bytes ?? -1) >= layeredFromBytes ? 'lent' : 'copy';
    return form === 'copy' || (await works()) ? form : 'copy';
  }

  return {
    formFor,
    works,
    diskUse: async (trees: LayoutTrees, output: SetupOutput | undefined) =>
      diskUseOf(await formFor(trees, output), await sizeOf(trees), output),
    bytesOfCopy: async (trees: LayoutTrees, output: SetupOutput | undefined) =>
      (await sizeOf(trees)).files + (output?.bytes ?? 0),
    stop: (): void => diskFiles.write(mark, ''),
  };
}
