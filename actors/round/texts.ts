import type { FileChange } from '../../machines/round/change.ts';
import { cargoManifestsAbove } from '../../machines/round/crates.ts';
import type { ManifestTexts } from '../../machines/round/manifest.ts';
import type { Vault } from '../ports/vault.ts';

/** What changed files hold in the tree that they come from, and in the one that they lead to if it is given. */
export async function textsOf(
  vault: Vault,
  changes: FileChange[],
  from: string,
  to?: string,
): Promise<Record<string, ManifestTexts>> {
  async function textsIn(tree: string | undefined, absent: FileChange['kind']): Promise<Map<string, string>> {
    const paths = changes.filter(({ kind }) => kind !== absent).map(({ path }) => path);
    const files = tree && paths.length > 0 ? await vault.readFiles(tree, paths) : [];
    return new Map(files.map(({ path, bytes }) => [path, new TextDecoder().decode(bytes)]));
  }
  const [before, after] = await Promise.all([textsIn(from, 'added'), textsIn(to, 'deleted')]);
  return Object.fromEntries(changes.map(({ path }) => [path, { before: before.get(path), after: after.get(path) }]));
}

/** The manifests that name the crates of changed files, whether they changed or not. */
export async function cargoManifestsOf(
  vault: Vault,
  changes: FileChange[],
  tree: string,
): Promise<Record<string, ManifestTexts>> {
  const wanted = new Set(changes.flatMap(({ path }) => cargoManifestsAbove(path)));
  const paths = wanted.size > 0 ? (await vault.list(tree)).filter((path) => wanted.has(path)) : [];
  const files = paths.length > 0 ? await vault.readFiles(tree, paths) : [];
  return Object.fromEntries(files.map(({ path, bytes }) => [path, { after: new TextDecoder().decode(bytes) }]));
}
