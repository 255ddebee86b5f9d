import { dirname, join } from 'node:path';
import { diskFiles } from '../../disk/disk-files.ts';
import type { Programs } from '../../processes/programs.ts';
import { type CheckoutReader, openCheckoutReader } from '../checkout-reader.ts';
import { type History, importHistory } from '../history/history.ts';
import { type Refs, readRefs } from '../history/refs.ts';
import type { PrivateStore } from '../private-store.ts';
import { locateTree } from '../source-tree.ts';
import { listTree, type TreeEntry } from '../tree-entries.ts';
import { type Inclusion, importIncluded } from './included.ts';
import { readUserRules, type UserRules } from './user-rules.ts';

/** The repository that workspaces are clones of. */
export interface OriginOptions extends Inclusion {
  /** The campaign's. Another one in the same state folder reads the repository afresh. */
  id: string;
  /** The top of the checkout. */
  repo: string;
  base: string;
  /** Laid over the process's own when Git's settings are read. */
  env?: NodeJS.ProcessEnv;
}

interface OriginRecord extends UserRules {
  tree: string;
  /** The user's folder of objects. */
  objects: string;
  refs: Refs;
  includedTree: string | null;
}

/** The user's repository as the campaign first found it. */
export interface Origin extends OriginRecord {
  folder: string;
  included: TreeEntry[];
  /** `tree` is the base's, less any held-out tests. */
  historyOver(tree: string): Promise<History>;
}

export async function openOrigin(vault: PrivateStore, programs: Programs, options: OriginOptions): Promise<Origin> {
  const { id, repo, base, holdouts, env } = options;
  const origins = join(vault.folder, '../origins');
  const folder = join(origins, id);
  const checkout = openCheckoutReader(programs, repo, env);
  const record = await frozen(join(folder, 'origin.json'), () => {
    diskFiles.remove(origins);
    return readOrigin(vault, programs, checkout, options);
  });
  const { refs, objects, includedTree } = record;
  return {
    ...record,
    folder,
    included: includedTree ? await listTree(vault, includedTree) : [],
    historyOver(tree) {
      const place = join(folder, 'histories', tree);
      const hidesFiles = holdouts.length > 0 || tree !== record.tree;
      return frozen(join(place, 'history.json'), () =>
        importHistory(programs, place, { base, refs, objects, tree, hidesFiles }),
      );
    },
  };
}

async function readOrigin(
  vault: PrivateStore,
  programs: Programs,
  checkout: CheckoutReader,
  options: OriginOptions,
): Promise<OriginRecord> {
  const source = await locateTree(programs, options.repo, options.base);
  const { tree, objects } = source;
  const [refs, rules, includedTree] = await Promise.all([
    readRefs(checkout, options.base),
    readUserRules(checkout, dirname(objects)),
    importIncluded(vault, checkout, options),
  ]);
  return { tree, objects, refs, ...rules, includedTree };
}

async function frozen<Value>(path: string, read: () => Promise<Value>): Promise<Value> {
  const stored = diskFiles.read(path);
  if (stored) return JSON.parse(stored);
  const value = await read();
  diskFiles.writeDurably(path, JSON.stringify(value));
  return value;
}
