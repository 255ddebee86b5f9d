import { createRecent } from '../../actors/host/recent.ts';
import type { Confinement } from '../../actors/ports/jobs.ts';
import { isWithin } from '../../machines/paths.ts';
import { forEachPaced } from '../git/pace.ts';
import type { PrivateStore } from '../git/private-store.ts';
import { collidesWith, type RawPath, toRaw, toText } from '../git/raw-path.ts';
import { changedEntries, listTree, MODES, type TreeEntry } from '../git/tree-entries.ts';
import type { Checkout } from './checkouts.ts';
import type { Input, LayoutTrees } from './layout-trees.ts';
import { decidesSetup } from './manifests.ts';
import type { SetupOutput } from './output-copies.ts';
import { registriesInTree } from './own-registries.ts';
import { nameFor } from './records.ts';
import { type Difference, isStale } from './stale-outputs.ts';
import type { Layout } from './workspaces.ts';

export interface Setup {
  command: string;
  timeoutMs: number;
  confinement?: Confinement;
  /** Where the sandbox shows every workspace. Output that was built there serves nowhere else. */
  shownAt?: string;
  /** The user's own tree, with no model's work in it. Only there may `setup` have their registry credentials. */
  ownTree?(): Promise<string | undefined>;
  /** Ends the log when it fails on any other tree. */
  withheld?: string;
}

/** How to get the output of `setup` for one lease. Leases with the same key share it. */
export interface Recipe {
  setup: Setup;
  key: string;
  /** The key of the lease's input, which differs from `key` for a candidate that changed a manifest. */
  inputKey: string;
  /** The tree to run it on. */
  tree: string;
  /** The same as a commit, when it is not an input. */
  candidate?: Checkout;
  /** What `setup` reads is not known yet, so ask again once it has run. */
  isTentative?: boolean;
  /** In the sandbox: the user's own tree, less the lease's held-out folders. */
  own?: OwnInput;
}

/** Tests need a build of the very tree that they run on. An agent can build for itself. */
export type Use = 'agent' | 'test' | 'proof';

interface OwnInput {
  key: string;
  head: Input;
  registries: string[];
}

export function createRecipes(
  vault: PrivateStore,
  storedUnder: (key: string) => SetupOutput[],
  treesOf: (layout: Layout) => Promise<LayoutTrees>,
) {
  const ownInputs = createRecent<OwnInput | undefined>();
  const registries = createRecent<string[]>();
  const inputKeys = createRecent<string>();
  const details = createRecent<Difference>();
  const differenceOf = (from: string, to: string): Promise<Difference> =>
    details([from, to], async () => {
      const entries = await changedEntries(vault, from, to, undefined, '-t');
      const paths = (isFolder: boolean, holds: (entry: (typeof entries)[number]) => boolean): RawPath[] =>
        entries.filter((entry) => (entry.mode === MODES.folder) === isFolder && holds(entry)).map(({ path }) => path);
      return {
        edited: paths(false, ({ id, oldId }) => !isNone(id) && !isNone(oldId)),
        addedOrRemoved: paths(false, ({ id, oldId }) => isNone(id) || isNone(oldId)),
        newFolders: paths(true, ({ oldId }) => isNone(oldId)),
      };
    });

  async function differing(from: string, to: string): Promise<RawPath[]> {
    const { edited, addedOrRemoved } = await differenceOf(from, to);
    return [...edited, ...addedOrRemoved];
  }

  const keyOf = ({ command, shownAt }: Setup, { files, clone }: Input, hidden: RawPath[]): Promise<string> =>
    inputKeys([command, files, hidden], async () => {
      const decides = decidesSetup(toRaw(command));
      const manifests: TreeEntry[] = [];
      await forEachPaced(await listTree(vault, files), (entry) => decides(entry.path) && manifests.push(entry));
      const included = clone?.origin.includedTree;
      return nameFor([command, manifests, hidden, ...[included, shownAt].filter(Boolean)]);
    });

  const ownInputOf = (setup: Setup, hidden: RawPath[]): Promise<OwnInput | undefined> =>
    ownInputs([setup.command, hidden], async () => {
      const tree = await setup.ownTree?.();
      if (!tree) return undefined;
      const { head } = await treesOf({ input: tree, tree, without: hidden.map(toText), overlays: [] });
      const named = await registries([head.files], () => registriesInTree(vault, head.files));
      return { key: await keyOf(setup, head, hidden), head, registries: named };
    });

  return {
    /** Shared output is built from an input alone. What is built from a candidate serves only that very tree. */
    async recipeFor(setup: Setup, { head, files, hidden, blind }: LayoutTrees, use: Use = 'agent'): Promise<Recipe> {
      const decides = decidesSetup(toRaw(setup.command));
      const inputKey = await keyOf(setup, head, hidden);
      const own = setup.confinement && (await ownInputOf(setup, hidden));
      // The same manifests install the same packages, and only the user's own tree may have their credentials.
      const source = own?.key === inputKey ? own.head.files : head.files;
      const builtOn = (candidate: Checkout): Recipe => ({
        setup,
        key: nameFor([setup.command, candidate.files, setup.shownAt].filter(Boolean)),
        inputKey,
        tree: candidate.files,
        candidate,
        own,
      });
      const outputs = storedUnder(inputKey);
      if (use !== 'agent') {
        const tested = await blind();
        if (use === 'proof' && outputs.length === 0 && tested.files !== source) return builtOn(tested);
        for (const output of outputs)
          if (
            isStale(output, await differenceOf(output.builtFrom, tested.files), {
              command: setup.command,
              isProof: use === 'proof',
            })
          )
            return builtOn(tested);
      }
      const changed = (await differing(head.files, files)).filter(decides);
      const suspect = changed.some((path) => !hidden.some((folder) => isWithin(path, folder)));
      const checkout = suspect ? await blind() : head;
      if (!(await differing(head.files, checkout.files)).some(decides))
        return {
          setup,
          key: inputKey,
          inputKey,
          tree: source,
          own,
          isTentative: use === 'test' && outputs.length === 0,
        };
      return builtOn(checkout);
    },
    /** Whether laying out `files` writes over any of the output. */
    spoils: async (files: string, output: SetupOutput): Promise<boolean> =>
      (await differing(output.builtFrom, files)).some(collidesWith(output.roots)),
  };
}

const isNone = (id: string): boolean => /^0+$/.test(id);
