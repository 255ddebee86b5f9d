import { mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { nanoid } from 'nanoid';
import { diskFiles } from '../disk/disk-files.ts';
import type { RawPath } from '../git/raw-path.ts';
import { bootTime, isThisBoot, readRecord, writeRecord } from './records.ts';
import { type Slot, slotAt } from './slot.ts';

interface LayerRecord {
  boot: number;
  key: string;
  /** What it shows, with the layers below it. */
  files: string;
}

export interface Layer {
  slot: Slot;
  /** Gives the tree that it shows, which is the one that it was first asked for with. */
  ready: Promise<string>;
}

export type LayerStore = ReturnType<typeof createLayerStore>;

/** Folders that are written once, under a name that is never used again, so none changes under a job. */
export function createLayerStore(pool: string) {
  const folder = join(pool, 'layers');
  const evicted = `evicted-${nanoid(8)}-`;
  const unfinished = new Set<string>();
  let loaded: Map<string, Layer> | undefined;

  function layers(): Map<string, Layer> {
    loaded ??= new Map(
      diskFiles.list(folder).flatMap((name): [string, Layer][] => {
        const slot = slotAt(join(folder, name));
        const record = readRecord<LayerRecord>(slot.contentsRecord);
        const isWhole = record && isThisBoot(record) && name.startsWith(record.key);
        return isWhole ? [[record.key, { slot, ready: Promise.resolve(record.files) }]] : [];
      }),
    );
    return loaded;
  }

  async function make(slot: Slot, { key, files }: Omit<LayerRecord, 'boot'>, fill: (slot: Slot) => Promise<void>) {
    unfinished.add(slot.name);
    try {
      mkdirSync(slot.work, { recursive: true });
      await fill(slot);
      writeRecord(slot.contentsRecord, { boot: bootTime(), key, files } satisfies LayerRecord);
      return files;
    } finally {
      unfinished.delete(slot.name);
    }
  }

  return {
    /** Returns at once, so that the caller can claim the layer before anything could evict it. */
    take(key: string, files: string, fill: (slot: Slot) => Promise<void>): Layer {
      const known = layers().get(key);
      if (known) return known;
      const slot = slotAt(join(folder, `${key}-${nanoid(8)}`));
      const layer = { slot, ready: make(slot, { key, files }, fill) };
      layers().set(key, layer);
      layer.ready.catch(() => layers().get(key) === layer && layers().delete(key));
      return layer;
    },
    /** Renames every other layer at once, and returns their paths in the pool. */
    evict(wanted: Set<string>): RawPath[] {
      const isWanted = (name: string): boolean => wanted.has(name) || unfinished.has(name);
      for (const [key, { slot }] of layers()) if (!isWanted(slot.name)) layers().delete(key);
      return diskFiles
        .list(folder)
        .filter((name) => !isWanted(name) && !name.startsWith(evicted))
        .map((name) => {
          const path = `layers/${evicted}${nanoid(8)}`;
          renameSync(join(folder, name), join(pool, path));
          return path;
        });
    },
  };
}
