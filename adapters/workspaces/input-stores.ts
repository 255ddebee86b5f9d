import { existsSync } from 'node:fs';
import { link } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { diskFiles } from '../disk/disk-files.ts';
import { packOf } from '../git/imports.ts';
import { type GitObject, storeObjects } from '../git/objects.ts';
import { borrowing, openPrivateStore, type PrivateStore } from '../git/private-store.ts';
import type { RawPath } from '../git/raw-path.ts';
import type { Programs } from '../processes/programs.ts';
import { nameFor } from './records.ts';

/**
 * Copies input trees and their commits to a store under `folder` that workspaces may read, and returns its folder of
 * objects. There is one store for each set of held-out folders, so a lease that hides less can never show them to one
 * that hides more.
 */
export function createPublisher(vault: PrivateStore, programs: Programs) {
  const inTurn = pLimit(1);
  return (folder: string, trees: string[], hidden: RawPath[], commits: GitObject[] = []): Promise<string> =>
    inTurn(async () => {
      const store = openPrivateStore(join(folder, 'inputs', nameFor(hidden)), programs);
      for (const tree of trees) {
        store.create(tree);
        if (!existsSync(join(store.folder, 'published', tree))) await publish(vault, store, tree);
      }
      const note = (id: string): string => join(store.folder, 'commits', id);
      const missing = commits.filter(({ id }) => !existsSync(note(id)));
      await storeObjects(store, missing);
      for (const { id } of missing) diskFiles.write(note(id), '');
      return join(store.folder, 'objects');
    });
}

async function publish(vault: PrivateStore, store: PrivateStore, tree: string): Promise<void> {
  const imported = packOf(vault, tree);
  if (imported) await sharePack(vault, store, imported);
  else {
    const earlier = diskFiles.list(join(store.folder, 'published')).filter((name) => !name.includes('.'));
    await store.git(['pack-objects', '-q', '--revs', 'objects/pack/pack'], {
      ...borrowing(join(vault.folder, 'objects')),
      input: [tree, ...earlier.map((other) => `^${other}`), ''].join('\n'),
    });
  }
  diskFiles.write(join(store.folder, 'published', tree), '');
}

async function sharePack(vault: PrivateStore, store: PrivateStore, pack: string): Promise<void> {
  for (const file of [`objects/pack/${pack}.pack`, `objects/pack/${pack}.idx`]) {
    const to = join(store.folder, file);
    if (!existsSync(to)) await link(join(vault.folder, file), to);
  }
}
