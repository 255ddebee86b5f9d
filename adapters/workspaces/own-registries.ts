import type { PrivateStore } from '../git/private-store.ts';
import { listTree } from '../git/tree-entries.ts';
import { registryReaderFor } from '../sandbox/files/project-registries.ts';

const LARGEST_BYTES = 2 ** 25;
// Each costs a Git process. A large repository names its registries near its top.
const MOST_FILES = 60;

const depthOf = (path: string): number => path.split('/').length;

/** The registries that a tree's own settings and lock files name, as `host:port`. Give it no model's work. */
export async function registriesInTree(vault: PrivateStore, tree: string): Promise<string[]> {
  const files = (await listTree(vault, tree, '-l'))
    .filter(({ mode, bytes, path }) => mode.startsWith('100') && bytes <= LARGEST_BYTES && registryReaderFor(path))
    .sort((a, b) => depthOf(a.path) - depthOf(b.path));
  const found: string[] = [];
  for (const { id, path } of files.slice(0, MOST_FILES)) {
    const text = new TextDecoder().decode(await vault.git(['cat-file', 'blob', id]));
    found.push(...(registryReaderFor(path)?.(text) ?? []));
  }
  return [...new Set(found)];
}
