import { existsSync } from 'node:fs';
import { link } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { diskFiles } from '../disk/disk-files.ts';
import { packOf } from '../git/imports.ts';
import { borrowing, openPrivateStore, type PrivateStore } from '../git/private-store.ts';
import type { RawPath } from '../git/raw-path.ts';
import type { Programs } from '../processes/programs.ts';
import { nameFor } from './records.ts';

const FIXED_DATE = '2000-01-01T00:00:00Z';

/** The one commit of a workspace's repository, and the folder that it borrows objects from. */
export interface InputCommit {
  tree: string;
  commit: string;
  objects: string;
}

/**
 * Copies an input tree to where workspaces may read it. There is one store for each set of held-out folders, so
 * a lease that hides less can never show them to one that hides more.
 */
export function createPublisher(vault: PrivateStore, programs: Programs) {
  const inTurn = pLimit(1);
  return (tree: string, hidden: RawPath[]): Promise<InputCommit> =>
    inTurn(async () => {
      const store = openPrivateStore(join(vault.folder, '../inputs', nameFor(hidden)), programs);
      store.create(tree);
      const commit = diskFiles.read(join(store.folder, 'published', tree)) || (await publish(vault, store, tree));
      return { tree, commit, objects: join(store.folder, 'objects') };
    });
}

async function publish(vault: PrivateStore, store: PrivateStore, tree: string): Promise<string> {
  const imported = packOf(vault, tree);
  if (imported) await sharePack(vault, store, imported);
  else {
    const earlier = diskFiles.list(join(store.folder, 'published')).filter((name) => !name.includes('.'));
    await store.git(['pack-objects', '-q', '--revs', 'objects/pack/pack'], {
      ...borrowing(join(vault.folder, 'objects')),
      input: [tree, ...earlier.map((other) => `^${other}`), ''].join('\n'),
    });
  }
  const commit = await store.line(['commit-tree', '-m', 'Input', tree], {
    env: { GIT_AUTHOR_DATE: FIXED_DATE, GIT_COMMITTER_DATE: FIXED_DATE },
  });
  diskFiles.write(join(store.folder, 'published', tree), commit);
  return commit;
}

async function sharePack(vault: PrivateStore, store: PrivateStore, pack: string): Promise<void> {
  for (const file of [`objects/pack/${pack}.pack`, `objects/pack/${pack}.idx`]) {
    const to = join(store.folder, file);
    if (!existsSync(to)) await link(join(vault.folder, file), to);
  }
}
