import { createRecent } from '../../actors/host/recent.ts';
import type { Holdout } from '../../actors/ports/vault.ts';
import type { FilteredFile } from '../git/conversions/working-form.ts';
import { submoduleEdits } from '../git/imports.ts';
import type { Origin } from '../git/origin/origin.ts';
import type { PrivateStore } from '../git/private-store.ts';
import { collidesWith, type RawPath, toRaw } from '../git/raw-path.ts';
import { editTree, type TreeEdit } from '../git/tree-edits.ts';
import { findEntry, listTree, MODES } from '../git/tree-entries.ts';
import { nameFor } from './records.ts';

/** One state of the project, in the two forms that a workspace has it in. */
export interface Checkout {
  /** As a commit holds it. */
  tree: string;
  /** Its filtered files. */
  filtered: FilteredFile[];
  /** Whether any file of `tree` lies on disk with other bytes. */
  isConverted: boolean;
  /** As it lies on disk: converted, with the files of submodules in place of their links, and with included files. */
  files: string;
}

export interface CheckoutRequest {
  origin: Origin | undefined;
  tree: string;
  /** The folders to leave out. */
  hidden: RawPath[];
  /** Held-out tests to lay over it, and the tree that has those that are tracked. */
  laidOver?: { overlays: Holdout[]; input: string };
}

export function createCheckouts(vault: PrivateStore): (request: CheckoutRequest) => Promise<Checkout> {
  const trees = createRecent<string>();
  const overlayEdits = createRecent<TreeEdit[]>();
  const edited = (base: string, edits: TreeEdit[]) => trees([base, nameFor(edits)], () => editTree(vault, base, edits));
  const editsFor = async (input: string, overlays: Holdout[]): Promise<TreeEdit[]> =>
    (
      await Promise.all(
        overlays.map((holdout) => overlayEdits([input, holdout], () => editsToLay(vault, input, holdout))),
      )
    ).flat();

  return async ({ origin, tree, hidden, laidOver: { overlays, input } = { overlays: [], input: tree } }) => {
    const submodules = submoduleEdits(vault);
    const removals = hidden.map((path): TreeEdit => ({ path, remove: true }));
    const blinding = [...removals, ...(await editsFor(input, overlays))];
    if (!origin) {
      const files = await edited(tree, [...submodules, ...blinding]);
      return { tree: files, files, filtered: [], isConverted: false };
    }
    const { conversions, included } = origin;
    const [form, inputForm] = await Promise.all([conversions.toWorking(tree), conversions.toWorking(input)]);
    const laidSubmodules = await Promise.all(
      submodules.map(async (edit) =>
        'id' in edit ? { ...edit, id: (await conversions.submoduleToWorking(edit.id)).tree } : edit,
      ),
    );
    const files = await edited(form.tree, [
      ...laidSubmodules,
      ...included,
      ...removals,
      ...(await editsFor(inputForm.tree, overlays)),
    ]);
    const isInSubmodule = collidesWith(submodules.map(({ path }) => path));
    const isKept = (edit: TreeEdit) => 'remove' in edit || !isInSubmodule(edit.path);
    const isHidden = collidesWith(hidden);
    const isLaidOver = collidesWith(overlays.map(({ path }) => toRaw(path)));
    return {
      tree: await edited(tree, blinding.filter(isKept)),
      files,
      filtered: [
        ...form.filtered.filter(({ path }) => !isHidden(path)),
        ...inputForm.filtered.filter(({ path }) => isLaidOver(path)),
      ],
      isConverted: form.tree !== tree,
    };
  };
}

/** A folder of tests replaces whatever a candidate has there. Tests for the root are laid file by file. */
async function editsToLay(vault: PrivateStore, input: string, { path, overlay }: Holdout): Promise<TreeEdit[]> {
  if (!path) return overlay ? listTree(vault, overlay) : [];
  const id = overlay ?? (await findEntry(vault, input, path))?.id;
  return id ? [{ path: toRaw(path), mode: MODES.folder, id }] : [];
}
