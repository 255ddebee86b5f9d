import { distance } from 'fastest-levenshtein';

const SLIP = 2;

export const lastPartOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);
export const folderOf = (path: string): string => path.slice(0, Math.max(path.lastIndexOf('/'), 0));

/** Each folder above a path, the nearest first. */
export const foldersAbove = (path: string): string[] =>
  path.includes('/') && folderOf(path) ? [folderOf(path), ...foldersAbove(folderOf(path))] : [];

/** The known path that was most likely meant. `isSlip` says that it is a typing error away. */
export function nearestPath(typed: string, known: Iterable<string>): { path: string; isSlip: boolean } | undefined {
  let best: { path: string; cost: number } | undefined;
  for (const path of known) {
    const edits = distance(typed.toLowerCase(), path.toLowerCase());
    const cost = lastPartOf(path) === lastPartOf(typed) ? Math.min(edits, SLIP + 0.5) : edits;
    if (!best || cost < best.cost) best = { path, cost };
  }
  return best && { path: best.path, isSlip: best.cost <= SLIP };
}
