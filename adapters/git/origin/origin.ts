import { dirname, join, relative } from 'node:path';
import { movedPath } from '../../../machines/paths.ts';
import { diskFiles } from '../../disk/disk-files.ts';
import { realPath } from '../../disk/real-path.ts';
import type { Programs } from '../../processes/programs.ts';
import { type CheckoutReader, openCheckoutReader } from '../checkout-reader.ts';
import type { Conversions } from '../conversions/conversions.ts';
import { createConversions } from '../conversions/conversions.ts';
import type { ConversionSettings } from '../conversions/settings.ts';
import { readConversionSettings } from '../conversions/settings.ts';
import { frozen } from '../frozen.ts';
import { type History, importHistory } from '../history/history.ts';
import { type Refs, readRefs } from '../history/refs.ts';
import { usersLfsStore } from '../lfs.ts';
import type { PrivateStore } from '../private-store.ts';
import { toRaw, toText } from '../raw-path.ts';
import type { SourceTree } from '../source-tree.ts';
import { locateTree } from '../source-tree.ts';
import { listTree, type TreeEntry } from '../tree-entries.ts';
import { type Inclusion, importIncluded } from './included.ts';
import { readUserRules, type UserRules } from './user-rules.ts';

/** The repository that workspaces are clones of. */
export interface OriginOptions extends Inclusion {
  /** The campaign's. Another one in the same state folder reads the repository afresh. */
  id: string;
  /** An edit of the plan that changed what is included or held out reads it afresh too. */
  edition?: string;
  /** The top of the checkout. */
  repo: string;
  /** Where its objects and refs are now. */
  gitFolder?: string;
  base: string;
  /** Laid over the process's own when Git's settings are read. */
  env?: NodeJS.ProcessEnv;
}

interface OriginRecord extends Pick<UserRules, 'excludes'> {
  tree: string;
  /** The user's folder of objects. */
  objects: string;
  refs: Refs;
  settings: ConversionSettings;
  includedTree: string | null;
}

/** The user's repository as the campaign first found it. */
export interface Origin extends OriginRecord {
  folder: string;
  included: TreeEntry[];
  conversions: Conversions;
  /** `tree` is the base's, less any held-out tests. */
  historyOver(tree: string): Promise<History>;
}

export async function openOrigin(vault: PrivateStore, programs: Programs, options: OriginOptions): Promise<Origin> {
  const { id, edition, repo, base, holdouts, env } = options;
  const origins = join(vault.folder, '../origins');
  const folder = join(origins, id, ...(edition ? ['editions', edition] : []));
  const checkout = openCheckoutReader(programs, repo, env);
  const record = await frozen(join(folder, 'origin.json'), () => {
    if (!edition) diskFiles.remove(origins);
    return readOrigin(vault, programs, checkout, options);
  });
  const { refs, includedTree } = record;
  // The repository may have been moved since.
  const [from, to] = [dirname(record.objects), options.gitFolder ?? dirname(record.objects)];
  const objects = join(to, 'objects');
  const settings = {
    ...record.settings,
    lfsStores: record.settings.lfsStores.map((path) => movedPath(path, from, to)),
  };
  return {
    ...record,
    objects,
    settings,
    folder,
    included: includedTree ? await listTree(vault, includedTree) : [],
    conversions: createConversions({ vault, checkout, settings, folder: join(folder, 'conversions') }, record.tree),
    historyOver(tree) {
      const place = join(folder, 'histories', tree);
      const hidden = holdouts.map((path) => toRaw(relative(repo, realPath(path))));
      const hidesFiles = holdouts.length > 0 || tree !== record.tree;
      return frozen(join(place, 'history.json'), () =>
        importHistory(programs, place, { vault, base, refs, objects, tree, hidesFiles, holdouts, hidden }),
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
  const [refs, { excludes, ...attributes }, includedTree, storage] = await Promise.all([
    readRefs(checkout, options.base),
    readUserRules(checkout, dirname(objects)),
    importIncluded(vault, checkout, options),
    checkout.probe('config', 'lfs.storage'),
  ]);
  const sources = withSubmodules(source);
  const lfsStores = [
    usersLfsStore(objects, toText(storage).trim()),
    ...sources.map((each) => usersLfsStore(each.objects)),
  ];
  const trees = sources.map((each) => each.tree);
  const settings = await readConversionSettings(vault, checkout, trees, { ...attributes, lfsStores });
  return { tree, objects, refs, excludes, settings, includedTree };
}

const withSubmodules = (source: SourceTree): SourceTree[] => [
  source,
  ...[...source.submodules.values()].flatMap((inner) => (inner ? withSubmodules(inner) : [])),
];
