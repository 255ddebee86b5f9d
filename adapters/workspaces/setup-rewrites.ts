import { lstatSync } from 'node:fs';
import { orUndefined } from '../errors/or-undefined.ts';
import { mapPaced } from '../git/pace.ts';
import { onDisk, type RawPath, toText } from '../git/raw-path.ts';
import { listTree } from '../git/tree-entries.ts';
import { isInstalled } from './manifests.ts';
import { stamp } from './scrub.ts';
import type { Slot, Tools } from './slot.ts';

const MOST_KEPT = 200;

/**
 * Returns the function that tells which tracked files were written since, less those of a package manager. It goes by
 * times, since a committed build that is up to date is written with the same bytes.
 */
export async function watchRewrites({ vault }: Tools, slot: Slot, tree: string): Promise<() => Promise<string[]>> {
  const files = (await listTree(vault, tree)).map(({ path }) => path).filter((path) => !isInstalled(path));
  const timeOf = (path: RawPath) => orUndefined(() => lstatSync(onDisk(slot.work, path), { bigint: true }).mtimeNs);
  const before = await mapPaced(files, timeOf);
  await stamp(slot);
  return async () => {
    const after = await mapPaced(files, timeOf);
    return files
      .filter((_, index) => after[index] !== before[index])
      .slice(0, MOST_KEPT)
      .map(toText);
  };
}
