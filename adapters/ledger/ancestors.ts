import { lstatSync } from 'node:fs';
import { posix } from 'node:path';
import { refuse } from '../../machines/optimizer/refusal.ts';

/** The folders above a relative path, outermost first. */
export function foldersAbove(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === '.' ? [] : [...foldersAbove(folder), folder];
}

/** Behind a linked folder lie files that the checkout does not own. */
export function assertRealFolder(location: string | Buffer, name: string): void {
  const stats = lstatSync(location, { throwIfNoEntry: false });
  if (!stats || stats.isDirectory()) return;
  refuse(
    `${JSON.stringify(name)} is ${stats.isSymbolicLink() ? 'a symlink ancestor' : 'a file in place of a directory'} of the campaign's source, which is unsupported. Make it a real directory.`,
  );
}
