import { mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { nanoid } from 'nanoid';
import type { Confinement } from '../../actors/ports/jobs.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { cratesFor, takeCrates } from './built-crates.ts';
import type { Occupied } from './capture.ts';
import type { LayoutTrees } from './layout-trees.ts';
import { bootTime, isThisBoot, nameFor } from './records.ts';
import { removePath } from './removal.ts';
import type { LeaseRecord, Slot, Tools } from './slot.ts';
import type { Layout } from './workspaces.ts';

// The gate and the first few tests at the base have built nearly all that there is to build.
const MOST_LAYERS = 4;

type Kind = 'go' | 'crates';

type Loan = Pick<Confinement, 'buildCache' | 'crates'> & Pick<LeaseRecord, 'warms'>;

/**
 * What commands on the user's own commit left in a build cache, as layers that no other job can change. They are kept
 * apart by `scope`, since what was built with a folder in view must not reach a job that it is held out from.
 */
export function createBuildCaches(tools: Tools, pool: string, hasOverlays: () => Promise<boolean>) {
  const { programs } = tools;
  const folderOf = (scope: string): string => join(pool, 'caches', scope);
  const layersOf = (scope: string, kind: Kind): string[] =>
    diskFiles
      .list(join(folderOf(scope), kind))
      .filter((name) => isThisBoot({ boot: Number.parseInt(name, 10) }))
      .slice(0, MOST_LAYERS)
      .map((name) => join(folderOf(scope), kind, name));

  function addLayer(slot: Slot, scope: string, kind: Kind): void {
    mkdirSync(join(folderOf(scope), kind), { recursive: true });
    renameSync(slot.cache, join(folderOf(scope), kind, `${bootTime()}-${Date.now()}-${slot.name}`));
  }

  async function goCacheFor(slot: Slot, scope: string, isTrusted: boolean): Promise<Confinement['buildCache']> {
    const layers = layersOf(scope, 'go');
    if (layers.length > 0 && !(await hasOverlays())) return undefined;
    await removePath(programs, slot.folder, 'cache');
    if (!isTrusted || layers.length >= MOST_LAYERS) return layers.length > 0 ? { layers } : undefined;
    mkdirSync(slot.cache);
    return { layers, keptIn: slot.cache };
  }

  return {
    async lendTo(slot: Slot, layout: Layout, { head, files }: LayoutTrees): Promise<Loan> {
      const scope = nameFor(layout.without.toSorted());
      const isOwn = [layout.input, layout.tree].every((tree) => tree === head.clone?.origin.tree);
      const isTrusted = Boolean(layout.mayWarm) && isOwn && layout.overlays.length === 0;
      const layers = layersOf(scope, 'crates');
      const crates = (await Promise.all(layers.map((layer) => cratesFor(tools, layer, files)))).flat();
      return {
        buildCache: await goCacheFor(slot, scope, isTrusted),
        crates: crates.length > 0 ? crates : undefined,
        warms: isTrusted ? { scope, crateLayers: layers.length } : undefined,
      };
    },
    /** Renames them all at once, and returns their paths in the pool. */
    evict: (): string[] =>
      diskFiles.list(join(pool, 'caches')).map((scope) => {
        const name = `evicted-${nanoid(8)}`;
        renameSync(folderOf(scope), folderOf(name));
        return `caches/${name}`;
      }),
    /** Once nothing runs in the slot. */
    async keep(occupied: Occupied): Promise<void> {
      const { slot, lease } = occupied;
      if (!lease.warms?.scope) return;
      const { scope, crateLayers } = lease.warms;
      if (diskFiles.list(slot.cache).length > 0) {
        // Links to what `setup` left hold only in the sandbox that made them.
        await programs.attempt(['find', slot.cache, '-type', 'l', '-delete']);
        addLayer(slot, scope, 'go');
      }
      // A crate fits only the very builds of its dependencies that it was compiled with.
      const isNext = (): boolean => crateLayers < MOST_LAYERS && layersOf(scope, 'crates').length === crateLayers;
      const isTaken = isNext() && (await takeCrates(tools, occupied, slot.cache, layersOf(scope, 'crates')));
      if (isTaken && isNext()) addLayer(slot, scope, 'crates');
      else if (isTaken) await removePath(programs, slot.folder, 'cache');
    },
  };
}
