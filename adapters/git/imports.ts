import { join } from 'node:path';
import { toCampaignError } from '../../machines/errors.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { borrowing, type PrivateStore } from './private-store.ts';
import type { RawPath } from './raw-path.ts';
import { badRepository, type SourceTree } from './source-tree.ts';
import { editTree, type TreeEdit } from './tree-edits.ts';
import { MODES } from './tree-entries.ts';

/** Each submodule's files as one tree, by path. Null where there are none. */
type SubmoduleTrees = [RawPath, string | null][];

/** Copies a tree and its submodules into the vault. The tree keeps its links to them. */
export async function importTree(vault: PrivateStore, source: SourceTree): Promise<void> {
  vault.create(source.tree);
  const submodules = await copyWithSubmodules(vault, source);
  if (submodules.length > 0) diskFiles.writeDurably(submodulesFile(vault), JSON.stringify(submodules));
}

/** The edits that put each submodule's files in the place of its link. No candidate can move a link. */
export const submoduleEdits = (vault: PrivateStore): TreeEdit[] =>
  toEdits(JSON.parse(diskFiles.read(submodulesFile(vault)) ?? '[]'));

/** The name of the pack that holds this tree and nothing else, if it was imported. */
export const packOf = (vault: PrivateStore, tree: string): string | undefined =>
  diskFiles.read(join(vault.folder, 'imported', tree)) || undefined;

async function copyWithSubmodules(vault: PrivateStore, source: SourceTree): Promise<SubmoduleTrees> {
  await copyObjects(vault, source);
  const trees: SubmoduleTrees = [];
  for (const [path, inner] of source.submodules) {
    trees.push([path, inner && (await editTree(vault, inner.tree, toEdits(await copyWithSubmodules(vault, inner))))]);
  }
  return trees;
}

async function copyObjects(vault: PrivateStore, { tree, objects }: SourceTree): Promise<void> {
  if (packOf(vault, tree)) return;
  const { ok, stdout, stderr } = await vault.attempt(['pack-objects', '-q', '--revs', 'objects/pack/pack'], {
    ...borrowing(objects),
    input: `${tree}\n`,
  });
  if (ok) return diskFiles.write(join(vault.folder, 'imported', tree), `pack-${stdout.toString().trim()}`);
  const failure = toCampaignError(new Error(stderr.trim()));
  if (failure.code === 'STORAGE_FAILED') throw failure;
  throw badRepository(
    `Could not read every file of the commit from ${objects} (${failure.message}). ` +
      'In a partial clone, run `git sparse-checkout disable` to fetch them; otherwise run `git fsck`.',
  );
}

const submodulesFile = (vault: PrivateStore): string => join(vault.folder, 'submodules.json');

const toEdits = (trees: SubmoduleTrees): TreeEdit[] =>
  trees.map(([path, id]) => (id ? { path, mode: MODES.folder, id } : { path, remove: true }));
