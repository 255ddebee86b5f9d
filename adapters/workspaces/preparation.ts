import { existsSync, mkdirSync, rmSync } from 'node:fs';
import type { Programs } from '../processes/programs.ts';
import { writeExcludes } from './excludes.ts';
import type { SetupFailure } from './first-runs.ts';
import type { LayoutTrees } from './layout-trees.ts';
import { restoreOutput, type SetupOutput } from './output-copies.ts';
import { borrowedBy, type OwnRepository, writeOwnRepository } from './own-repository.ts';
import { bootTime, isThisBoot, nameFor } from './records.ts';
import { removeTrees } from './removal.ts';
import { scrub, stamp, writeFolderList } from './scrub.ts';
import type { SetupOutputs } from './setup-outputs.ts';
import type { Recipe } from './setup-recipes.ts';
import { type Form, layOut, type Slot, type Tools, trustIndex } from './slot.ts';

/** What a slot held when it was handed over. It is on disk only while that is true. */
export interface Contents {
  boot: number;
  /** The input's files. */
  head: { tree: string };
  /** Tells its `.git` from any other. */
  repository?: string;
  /** The folders that its `.git` borrows objects from. */
  borrowed?: string[];
  files: string;
  output?: SetupOutput;
  /** The files were laid over some of the output, so it cannot be used again. */
  spoiled: boolean;
  shownAt?: string;
  /** The folders under its own. */
  layers?: string[];
  /** The names of the layers that have its files, if it has none itself. */
  stack?: { top: string; base: string };
}

export const formOf = ({ stack, layers }: Contents): Form => (stack ? 'stack' : layers ? 'lent' : 'copy');

export interface SlotPreparation {
  slot: Slot;
  /** What the slot was last handed over with, if that is known. */
  before: Contents | undefined;
  trees: LayoutTrees;
  recipe: Recipe | undefined;
  /** The recipe's output, if it is to be a layer and not a copy. */
  lent: SetupOutput | undefined;
  shownAt: string | undefined;
  signal: AbortSignal;
}

interface PreparationTools extends Tools {
  outputs: SetupOutputs;
  spoils(files: string, output: SetupOutput): Promise<boolean>;
}

/** Brings a slot from any state to a layout, with as little work as its last occupant allows. */
export async function prepare(tools: PreparationTools, preparation: SlotPreparation): Promise<Contents | SetupFailure> {
  const { slot, before, trees, recipe, lent, signal } = preparation;
  const { head, files } = trees;
  const { own, contents } = describeContents(preparation);
  const layers = lent && [lent.copy];
  // An overlay leaves marks on the slot's folders, which hold only for the layers that it had.
  const isReusable = before && isThisBoot(before) && !before.spoiled && `${before.layers}` === `${layers}`;
  const scrubbed = isReusable ? await scrub(tools.programs, slot, signal) : undefined;
  const kept = scrubbed && before;
  const sameOutput = kept && kept.output?.key === recipe?.key && (!kept.output || existsSync(kept.output.copy));
  const sameHead = kept?.head.tree === head.files;
  if (sameOutput && kept.repository === contents.repository && kept.files === files && !scrubbed.touched) return kept;

  if (!kept) await empty(tools.programs, slot);
  trustIndex(slot);
  let output = lent ?? kept?.output;
  if (!lent && !sameOutput) {
    await removeTrees(tools.programs, slot.work, output?.roots ?? []);
    writeExcludes(slot, head, []);
    const installed = recipe && (await tools.outputs.install({ slot, recipe, head, signal }));
    if (installed && 'setupFailed' in installed) return installed;
    output = installed;
    trustIndex(slot);
  } else if (!lent && output && scrubbed?.touched) {
    await restoreOutput(tools.programs, slot, { output, thinned: scrubbed.thinned }, signal);
  }
  const intact = sameOutput && scrubbed.thinned.size === 0 ? kept.files : undefined;
  // After the output, so that a build tool finds each file that differs from what was built newer than it.
  if (lent || sameOutput || output?.builtFrom !== files) await layOut(tools.vault, slot, files, signal, intact);
  writeExcludes(slot, head, output?.roots ?? []);
  await writeOwnRepository(tools, slot, own, signal);
  if (!sameOutput || !sameHead || scrubbed.lostFolder) await writeFolderList(tools.programs, slot, signal);
  const spoiled = !lent && output !== undefined && (await tools.spoils(files, output));
  await stamp(slot);
  return { ...contents, output, spoiled, layers };
}

/** What is the same in every form of workspace. */
export function describeContents({ trees, shownAt }: SlotPreparation) {
  const { head, files, committed, emptyCommit, message } = trees;
  const own: OwnRepository = { head, files, committed, emptyCommit, message, shownAt, isScoring: Boolean(committed) };
  const borrowed = borrowedBy(own);
  const repository = nameFor([borrowed, head.checkpoints, head.tree, committed?.tree, emptyCommit, message, shownAt]);
  return { own, contents: { boot: bootTime(), head: { tree: head.files }, repository, borrowed, files, shownAt } };
}

async function empty(programs: Programs, slot: Slot): Promise<void> {
  if (existsSync(slot.folder)) await removeTrees(programs, slot.folder, ['work']);
  rmSync(slot.index, { force: true });
  mkdirSync(slot.work, { recursive: true });
}
