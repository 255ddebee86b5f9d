import { lstatSync } from 'node:fs';
import { refuse } from '../../machines/optimizer/refusal.ts';
import { lineOf, parentOf } from '../git/raw-path.ts';

/** The folders above a relative path, outermost first. */
export const foldersAbove = (path: string): string[] => lineOf(parentOf(path)).reverse();

/** Behind a linked folder lie files that the checkout does not own. */
export function assertRealFolder(location: string | Buffer, name: string): void {
  const stats = lstatSync(location, { throwIfNoEntry: false });
  if (!stats || stats.isDirectory()) return;
  refuse(
    `${JSON.stringify(name)} is ${stats.isSymbolicLink() ? 'a symlink ancestor' : 'a file in place of a directory'} of the campaign's source, which is unsupported. Make it a real directory.`,
  );
}
