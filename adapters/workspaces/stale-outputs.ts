import { lineOf, parentOf, type RawPath } from '../git/raw-path.ts';
import { decidesInstalls, isInstalled } from './manifests.ts';
import type { SetupOutput } from './output-copies.ts';

/** How a tree differs from the one that an output was built from. */
export interface Difference {
  edited: RawPath[];
  addedOrRemoved: RawPath[];
  /** The folders that the older tree lacks. */
  newFolders: RawPath[];
}

/** As `pip install .` does, which copies the project's own code among the installed packages. */
const INSTALLS_A_FOLDER = /\b(install|add)\b[^;&|\n]*(?<! -e| --editable) ["']?\.(?![\w.])|--no-editable/;

/**
 * Whether `setup` might leave something else on a tree that differs so. A test for a file's existence leaves no trace,
 * so `isProof` takes no chance on a file that comes or goes.
 */
export function isStale(
  { roots, reads }: Pick<SetupOutput, 'roots' | 'reads'>,
  { edited, addedOrRemoved, newFolders }: Difference,
  { command, isProof }: { command: string; isProof: boolean },
): boolean {
  const changed = [...edited, ...addedOrRemoved];
  if (changed.length === 0 || roots.length === 0) return false;
  const onlyInstalls = roots.every(isInstalled);
  if (!reads) return !onlyInstalls || INSTALLS_A_FOLDER.test(command);
  const read = new Set(reads.files);
  if (changed.some((path) => read.has(path)) || (reads.history && !onlyInstalls)) return true;

  const readsCode = reads.files.some((path) => !decidesInstalls(path));
  // Package managers list folders in search of manifests.
  if (addedOrRemoved.length === 0 || (onlyInstalls && !readsCode)) return false;
  if (!onlyInstalls && (readsCode || isProof)) return true;
  const [listed, fresh] = [new Set(reads.folders), new Set(newFolders)];
  const showsInListing = (path: RawPath): boolean =>
    lineOf(path).some((part) => (part === path || fresh.has(part)) && listed.has(parentOf(part)));
  return addedOrRemoved.some(showsInListing);
}
