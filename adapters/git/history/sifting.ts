import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { orUndefined } from '../../errors/or-undefined.ts';
import { readObjects } from '../objects.ts';
import { borrowing, type PrivateStore } from '../private-store.ts';
import { collidesWith, type RawPath } from '../raw-path.ts';
import { editTree, type TreeEdit } from '../tree-edits.ts';
import { changedEntries, MODES } from '../tree-entries.ts';

const MOST_CHANGES = 5000;
const SHORTEST_LINE = 4;

export interface Sieve {
  vault: PrivateStore;
  /** The user's folder of objects. */
  objects: string;
  /** The base's tree, less held-out tests. */
  tree: string;
  /** Where those are on disk, and where they belong in a tree. */
  holdouts: string[];
  hidden: RawPath[];
}

/**
 * Stores a commit's tree in the vault, with the base's version of each file that may give a held-out test away: one with
 * a line that those tests have and that version lacks. A tree that cannot be searched is replaced whole.
 */
export function createSifter({ vault, objects, tree, holdouts, hidden }: Sieve): (commit: string) => Promise<string> {
  const lent = borrowing(objects);
  const heldOut = new Set(holdouts.flatMap(filesUnder).flatMap((path) => linesOf(readFileSync(path))));
  const isHidden = collidesWith(hidden);

  async function sift(commit: string): Promise<string> {
    const changes = (await changedEntries(vault, tree, commit, lent)).filter(
      ({ path, mode }) => !isHidden(path) && mode !== MODES.submodule,
    );
    if (changes.length > MOST_CHANGES) return tree;
    const ids = changes.flatMap(({ id, oldId }) => [id, oldId]).filter((id) => /[^0]/.test(id));
    const bodies = new Map((await readObjects(vault, ids, lent)).map(({ id, body }) => [id, body]));
    const edits = changes.flatMap(({ path, mode, id, oldId }): TreeEdit[] => {
      const body = bodies.get(id);
      if (!body) return [{ path, remove: true }];
      const visible = new Set(linesOf(bodies.get(oldId) ?? new Uint8Array()));
      return linesOf(body).some((line) => heldOut.has(line) && !visible.has(line))
        ? []
        : [{ path, mode, read: () => body }];
    });
    return editTree(
      vault,
      tree,
      edits.toSorted((a, b) => Number('remove' in b) - Number('remove' in a)),
    );
  }
  return (commit) => (heldOut.size === 0 ? Promise.resolve(tree) : sift(commit).catch(() => tree));
}

const filesUnder = (folder: string): string[] =>
  (orUndefined(() => readdirSync(folder, { recursive: true, encoding: 'utf8' })) ?? [])
    .map((name) => join(folder, name))
    .filter((path) => orUndefined(() => statSync(path).isFile()));

const linesOf = (bytes: Uint8Array): string[] =>
  Buffer.from(bytes)
    .toString('latin1')
    .split('\n')
    .map((line) => line.replace(/\s+/g, ''))
    .filter((line) => line.length >= SHORTEST_LINE);
