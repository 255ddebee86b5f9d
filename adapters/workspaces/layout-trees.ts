import type { Holdout } from '../../actors/ports/vault.ts';
import { submoduleEdits } from '../git/imports.ts';
import type { PrivateStore } from '../git/private-store.ts';
import { type RawPath, toRaw } from '../git/raw-path.ts';
import { editTree, type TreeEdit } from '../git/tree-edits.ts';
import { findEntry, listTree, MODES } from '../git/tree-entries.ts';
import type { Programs } from '../processes/programs.ts';
import { createPublisher, type InputCommit } from './input-stores.ts';
import { createRecent } from './recent.ts';
import type { Layout } from './workspaces.ts';

/** A layout, worked out into trees. Each has the files of submodules in place of their links. */
export interface LayoutTrees {
  /** The input with no held-out tests. */
  head: InputCommit;
  /** The files to lay out. */
  files: string;
  /** The held-out folders. */
  hidden: RawPath[];
  /** Folders whose changes are never frozen: held-out tests and submodules. */
  fixed: RawPath[];
  /** The leased tree with no held-out tests. */
  blindTree(): Promise<string>;
}

export function createLayoutTrees(vault: PrivateStore, programs: Programs): (layout: Layout) => Promise<LayoutTrees> {
  const publish = createPublisher(vault, programs);
  const trees = createRecent<string>();
  const heads = createRecent<InputCommit>();
  const overlayEdits = createRecent<TreeEdit[]>();

  return async ({ input, tree, without, overlays }) => {
    const submodules = submoduleEdits(vault);
    const hidden = folders([...without, ...overlays.map(({ path }) => path)]);
    const derive = (base: string, leftOut: RawPath[], laidOver: Holdout[] = []) =>
      trees([base, leftOut, laidOver, laidOver.length > 0 && input], async () => {
        const laid = await Promise.all(
          laidOver.map((holdout) => overlayEdits([input, holdout], () => editsToLay(vault, input, holdout))),
        );
        const removals = leftOut.map((path): TreeEdit => ({ path, remove: true }));
        return editTree(vault, base, [...submodules, ...removals, ...laid.flat()]);
      });
    const [head, files] = await Promise.all([
      heads([input, hidden], async () => publish(await derive(input, hidden), hidden)),
      derive(tree, hidden, overlays),
    ]);
    const fixed = [...hidden, ...submodules.map(({ path }) => path)];
    return { head, files, hidden, fixed, blindTree: () => derive(tree, hidden) };
  };
}

const folders = (paths: string[]): RawPath[] =>
  [...new Set(paths.map((path) => toRaw(path.replace(/\/+$/, ''))))].filter(Boolean).sort();

/** A folder of tests replaces whatever a candidate has there. Tests for the root are laid file by file. */
async function editsToLay(vault: PrivateStore, input: string, { path, overlay }: Holdout): Promise<TreeEdit[]> {
  if (!path) return overlay ? listTree(vault, overlay) : [];
  const id = overlay ?? (await findEntry(vault, input, path))?.id;
  return id ? [{ path: toRaw(path), mode: MODES.folder, id }] : [];
}
