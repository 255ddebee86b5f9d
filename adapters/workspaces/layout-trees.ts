import { dirname } from 'node:path';
import { createRecent } from '../../actors/host/recent.ts';
import type { GitConfig } from '../git/config.ts';
import type { History } from '../git/history/history.ts';
import { submoduleEdits } from '../git/imports.ts';
import type { Origin } from '../git/origin/origin.ts';
import type { PrivateStore } from '../git/private-store.ts';
import { type RawPath, toRaw } from '../git/raw-path.ts';
import type { Programs } from '../processes/programs.ts';
import { type Checkout, createCheckouts } from './checkouts.ts';
import { createPublisher } from './input-stores.ts';
import { checkpointCommits } from './own-commits.ts';
import { submoduleConfig } from './submodule-config.ts';
import type { Layout } from './workspaces.ts';

/** The input with no held-out tests. */
export interface Input extends Checkout {
  /** The folder that workspaces borrow its objects from. */
  objects: string;
  checkpoints?: string[];
  /** What makes a workspace a clone. With none, the input is its one commit. */
  clone?: { origin: Origin; history: History; config: GitConfig };
}

/** A layout, worked out into trees. */
export interface LayoutTrees {
  head: Input;
  /** The files to lay out. */
  files: string;
  /** The same as a commit, for a scoring run. */
  committed?: Checkout;
  emptyCommit?: boolean;
  message?: string;
  /** The held-out folders. */
  hidden: RawPath[];
  /** Folders whose changes are never frozen: held-out tests and submodules. */
  fixed: RawPath[];
  /** The leased tree with no held-out tests. */
  blind(): Promise<Checkout>;
}

export function createLayoutTrees(
  vault: PrivateStore,
  programs: Programs,
  originOf: () => Promise<Origin | undefined>,
): (layout: Layout) => Promise<LayoutTrees> {
  const publish = createPublisher(vault, programs);
  const checkoutOf = createCheckouts(vault);
  const heads = createRecent<Input>();
  const histories = createRecent<History>();

  // Every phase asks for all that came before it, so none is forgotten.
  const blindTrees = createRecent<string>(Number.POSITIVE_INFINITY);

  async function inputOf(origin: Origin | undefined, layout: Layout, hidden: RawPath[]): Promise<Input> {
    const { input: tree } = layout;
    const input = await checkoutOf({ origin, tree, hidden });
    if (!origin) return { ...input, objects: await publish(dirname(vault.folder), [input.tree], hidden) };
    const base = await checkoutOf({ origin, tree: origin.tree, hidden });
    const blind = (each: string) =>
      blindTrees([each, hidden], async () => (await checkoutOf({ origin, tree: each, hidden })).tree);
    const checkpoints = layout.checkpoints && (await Promise.all(layout.checkpoints.map(blind)));
    const trees = [base.tree, ...(checkpoints ?? []), input.tree, ...(input.filtered.length > 0 ? [input.files] : [])];
    const [history, submodules] = await Promise.all([
      histories([base.tree], () => origin.historyOver(base.tree)),
      submoduleConfig(vault, tree),
    ]);
    const commits = checkpointCommits(history.base, { tree: input.tree, checkpoints });
    const objects = await publish(origin.folder, trees, hidden, commits);
    return {
      ...input,
      objects,
      checkpoints,
      clone: { origin, history, config: [...origin.refs.config, ...submodules] },
    };
  }

  return async (layout) => {
    const { input, tree, without, checkpoints, overlays, isCommitted, emptyCommit, message } = layout;
    const origin = await originOf();
    const hidden = folders([...without, ...overlays.map(({ path }) => path)]);
    const [head, laid] = await Promise.all([
      heads([input, checkpoints, hidden], () => inputOf(origin, layout, hidden)),
      checkoutOf({ origin, tree, hidden, laidOver: { overlays, input } }),
    ]);
    return {
      head,
      files: laid.files,
      committed: origin && isCommitted ? laid : undefined,
      emptyCommit,
      message,
      hidden,
      fixed: [...hidden, ...submoduleEdits(vault).map(({ path }) => path)],
      blind: () => checkoutOf({ origin, tree, hidden }),
    };
  };
}

const folders = (paths: string[]): RawPath[] =>
  [...new Set(paths.map((path) => toRaw(path.replace(/\/+$/, ''))))].filter(Boolean).sort();
