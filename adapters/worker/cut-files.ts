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

/** Whether a full disk may have cut a file that a unit wrote. New empty files and binaries often end at a block anyway. */
export async function hasCutFile(vault: Vault, from: string, to: string, shortage: Shortage): Promise<boolean> {
  if (shortage === 'none') return false;
  const written = (await vault.diff(from, to)).filter(({ kind }) => kind !== 'deleted');
  const added = new Set(written.filter(({ kind }) => kind === 'added').map(({ path }) => path));
  const files = await vault.readFiles(
    to,
    written.map(({ path }) => path),
  );
  return files.some(({ path, bytes }) => {
    const isUsual = bytes.length === 0 ? added.has(path) : bytes.includes(0);
    return bytes.length % BLOCK_BYTES === 0 && (shortage === 'certain' || !isUsual);
  });
}
