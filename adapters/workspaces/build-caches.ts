import { mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { nanoid } from 'nanoid';
import type { Confinement } from '../../actors/ports/jobs.ts';
import { diskFiles } from '../disk/disk-files.ts';
import type { LayoutTrees } from './layout-trees.ts';
import { bootTime, isThisBoot, nameFor } from './records.ts';
import { removePath } from './removal.ts';
import type { LeaseRecord, Slot, Tools } from './slot.ts';
import type { Layout } from './workspaces.ts';

// The gate and the first few tests at the base have built nearly all that there is to build.
const MOST_LAYERS = 4;

type Loan = Pick<Confinement, 'buildCache'> & Pick<LeaseRecord, 'warms'>;

/**
 * What commands on the user's own commit left in a build cache, as layers that no other job can change. They are kept
 * apart by `scope`, since what was built with a folder in view must not reach a job that it is held out from.
 */
export function createBuildCaches({ programs }: Tools, pool: string, hasOverlays: () => Promise<boolean>) {
  const folderOf = (scope: string): string => join(pool, 'caches', scope);
  const layersOf = (scope: string): string[] =>
    diskFiles
      .list(folderOf(scope))
      .filter((name) => isThisBoot({ boot: Number.parseInt(name, 10) }))
      .slice(0, MOST_LAYERS)
      .map((name) => join(folderOf(scope), name));
  return {
    async lendTo(slot: Slot, layout: Layout, { head }: LayoutTrees): Promise<Loan> {
      const scope = nameFor(layout.without.toSorted());
      const isOwn = [layout.input, layout.tree].every((tree) => tree === head.clone?.origin.tree);
      const isTrusted = Boolean(layout.mayWarm) && isOwn && layout.overlays.length === 0;
      const layers = layersOf(scope);
      if (layers.length > 0 && !(await hasOverlays())) return {};
      await removePath(programs, slot.folder, 'cache');
      if (!isTrusted || layers.length >= MOST_LAYERS) return layers.length > 0 ? { buildCache: { layers } } : {};
      mkdirSync(slot.cache);
      return { buildCache: { layers, keptIn: slot.cache }, warms: scope };
    },
    /** Renames them all at once, and returns their paths in the pool. */
    evict: (): string[] =>
      diskFiles.list(join(pool, 'caches')).map((scope) => {
        const name = `evicted-${nanoid(8)}`;
        renameSync(folderOf(scope), folderOf(name));
        return `caches/${name}`;
      }),
    /** Once nothing runs in the slot. */
    async keep(slot: Slot, scope: string): Promise<void> {
      if (diskFiles.list(slot.cache).length === 0) return;
      // Links to what `setup` left hold only in the sandbox that made them.
      await programs.attempt(['find', slot.cache, '-type', 'l', '-delete']);
      mkdirSync(folderOf(scope), { recursive: true });
      renameSync(slot.cache, join(folderOf(scope), `${bootTime()}-${Date.now()}-${slot.name}`));
    },
  };
}
