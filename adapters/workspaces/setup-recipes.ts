import type { Confinement } from '../../actors/ports/jobs.ts';
import { isWithin } from '../../machines/paths.ts';
import { forEachPaced } from '../git/pace.ts';
import type { PrivateStore } from '../git/private-store.ts';
import { collidesWith, type RawPath, splitRecords, toRaw } from '../git/raw-path.ts';
import { listTree, type TreeEntry } from '../git/tree-entries.ts';
import type { LayoutTrees } from './layout-trees.ts';
import { decidesSetup, isInstalled } from './manifests.ts';
import type { SetupOutput } from './output-copies.ts';
import { createRecent } from './recent.ts';
import { nameFor } from './records.ts';

export interface Setup {
  command: string;
  timeoutMs: number;
  confinement?: Confinement;
  /** The user's own tree, with no model's work in it. Only there may `setup` have their registry credentials. */
  ownTree?(): Promise<string | undefined>;
}

/** How to get the output of `setup` for one lease. Leases with the same key share it. */
export interface Recipe {
  setup: Setup;
  key: string;
  /** The key of the lease's input, which differs from `key` for a candidate that changed a manifest. */
  inputKey: string;
  /** The tree to run it on. */
  tree: string;
}

export function createRecipes(vault: PrivateStore, storedUnder: (key: string) => SetupOutput[]) {
  const inputKeys = createRecent<string>();
  const differences = createRecent<RawPath[]>();
  const differing = async (from: string, to: string): Promise<RawPath[]> =>
    from === to
      ? []
      : differences([from, to], async () =>
          splitRecords(await vault.git(['diff-tree', '-r', '-z', '--no-renames', '--name-only', from, to])),
        );

  return {
    /** Shared output is built from an input alone. What is built from a candidate serves only that very tree. */
    async recipeFor(setup: Setup, { head, files, hidden, blindTree }: LayoutTrees, ownBuild = false): Promise<Recipe> {
      const decides = decidesSetup(toRaw(setup.command));
      const inputKey = await inputKeys([setup.command, head.tree, hidden], async () => {
        const manifests: TreeEntry[] = [];
        await forEachPaced(await listTree(vault, head.tree), (entry) => decides(entry.path) && manifests.push(entry));
        return nameFor([setup.command, manifests, hidden]);
      });
      const builtOn = (tree: string): Recipe => ({ setup, key: nameFor([setup.command, tree]), inputKey, tree });
      if (ownBuild && !servesAsOwn(storedUnder(inputKey), await blindTree(), head.tree))
        return builtOn(await blindTree());
      const changed = (await differing(head.tree, files)).filter(decides);
      const suspect = changed.some((path) => !hidden.some((folder) => isWithin(path, folder)));
      const tree = suspect ? await blindTree() : head.tree;
      if (!(await differing(head.tree, tree)).some(decides)) return { setup, key: inputKey, inputKey, tree: head.tree };
      return builtOn(tree);
    },
    /** Whether laying out `files` writes over any of the output. */
    spoils: async (files: string, output: SetupOutput): Promise<boolean> =>
      (await differing(output.builtFrom, files)).some(collidesWith(output.roots)),
  };
}

/** Whether the input's output is what `setup` would leave on this tree. With none stored, it will be built from the input. */
function servesAsOwn(outputs: SetupOutput[], tree: string, input: string): boolean {
  if (outputs.length > 0 && outputs.every(({ roots }) => roots.every(isInstalled))) return true;
  return tree === input && outputs.every(({ builtFrom }) => builtFrom === tree);
}
