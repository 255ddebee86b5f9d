import { join } from 'node:path';
import type { Vault } from '../../actors/ports/vault.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { isDiskFull, isShortOfRoom } from '../disk/disk-room.ts';

/** A write that finds no room ends where a block does. */
const BLOCK_BYTES = 4096;

/** How far a call is known to have met a full disk. */
export type Shortage = 'certain' | 'possible' | 'none';

/** The mark needs no block, and outlasts the stop that a full disk causes. The disk may have been cleared since an unwatched call. */
export function shortageOf(
  folder: string,
  { wasHeld, wasWatched }: Record<'wasHeld' | 'wasWatched', boolean>,
): Shortage {
  const mark = join(folder, 'met-full-disk');
  diskFiles.makeFolder(folder);
  if (isDiskFull(folder)) diskFiles.write(mark, '');
  if (wasHeld || diskFiles.size(mark) !== undefined) return 'certain';
  return !wasWatched || isShortOfRoom(folder) ? 'possible' : 'none';
}

/** The files of a unit that a full disk may have cut, each with its size. */
export async function cutFilesIn(vault: Vault, from: string, to: string, shortage: Shortage): Promise<string[]> {
  if (shortage === 'none') return [];
  const written = (await vault.diff(from, to)).flatMap(({ kind, path }) => (kind === 'deleted' ? [] : path));
  // Empty files and binaries often end at a block anyway.
  const isText = (bytes: Uint8Array): boolean => bytes.length > 0 && !bytes.includes(0);
  return (await vault.readFiles(to, written))
    .filter(({ bytes }) => bytes.length % BLOCK_BYTES === 0 && (shortage === 'certain' || isText(bytes)))
    .map(({ path, bytes }) => `${path} ${bytes.length}`);
}
