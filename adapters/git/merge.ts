import { join } from 'node:path';
import { CampaignError } from '../../machines/errors.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { NEUTRAL_IDENTITY } from './git-folder.ts';
import type { PrivateStore } from './private-store.ts';
import { splitRecords, toRaw, toText } from './raw-path.ts';
import { editTree, type TreeEdit } from './tree-edits.ts';
import { findEntry } from './tree-entries.ts';

const IDENTITY = ['-c', `user.name=${NEUTRAL_IDENTITY.name}`, '-c', `user.email=${NEUTRAL_IDENTITY.email}`];
const USAGE_EXIT = /usage: git merge-tree/;

/** Git's own three-way merge, with no working tree. It takes commits, and labels its markers with their names. */
export async function mergeTrees(
  vault: PrivateStore,
  ancestor: string,
  upstream: string,
  checkpoint: string,
): Promise<{ tree: string; conflicts: string[] }> {
  const commit = (tree: string, ...flags: string[]) =>
    vault.line([...IDENTITY, 'commit-tree', '-m', 'A side of a merge', ...flags, tree]);
  const root = await commit(ancestor);
  const sides = { 'new-base': upstream, checkpoint };
  // Not with update-ref, whose lock a kill would leave behind.
  for (const [name, tree] of Object.entries(sides))
    diskFiles.write(join(vault.folder, 'refs', name), `${await commit(tree, '-p', root)}\n`);
  const flags = ['--write-tree', '-z', '--name-only', '--no-messages'];
  const merge = ['-c', 'merge.directoryRenames=false', 'merge-tree', ...flags, ...Object.keys(sides)];
  const { stdout, stderr } = await vault.attempt(merge);
  const [tree, ...conflicts] = splitRecords(stdout);
  if (tree) return { tree, conflicts: conflicts.filter(Boolean).map(toText) };
  throw USAGE_EXIT.test(stderr)
    ? new CampaignError('BAD_REPOSITORY', 'This Git is too old to rebase a campaign. Install Git 2.38 or later.')
    : new Error(`Git could not merge the trees: ${stderr.trim()}`);
}

export async function graftPaths(vault: PrivateStore, tree: string, from: string, paths: string[]): Promise<string> {
  const edits: TreeEdit[] = paths.map((path) => ({ path: toRaw(path), remove: true }));
  for (const path of paths) edits.push(...[(await findEntry(vault, from, path)) ?? []].flat());
  return editTree(vault, tree, edits);
}
