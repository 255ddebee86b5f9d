import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { type RawPath, toBytes } from '../git/raw-path.ts';
import type { Programs } from '../processes/programs.ts';
import type { InputCommit } from './input-stores.ts';
import type { LayoutTrees } from './layout-trees.ts';
import { restoreOutput, type SetupOutput } from './output-copies.ts';
import { writeOwnRepository } from './own-repository.ts';
import { bootTime, isThisBoot } from './records.ts';
import { removeTrees } from './removal.ts';
import { scrub, stamp, writeFolderList } from './scrub.ts';
import type { SetupFailure, SetupOutputs } from './setup-outputs.ts';
import type { Recipe } from './setup-recipes.ts';
import { layOut, type Slot, type Tools, trustIndex } from './slot.ts';

/** What a slot held when it was handed over. It is on disk only while that is true. */
export interface Contents {
  boot: number;
  head: InputCommit;
  files: string;
  output?: SetupOutput;
  /** The files were laid over some of the output, so it cannot be used again. */
  spoiled: boolean;
}

interface SlotPreparation {
  slot: Slot;
  /** What the slot was last handed over with, if that is known. */
  before: Contents | undefined;
  trees: LayoutTrees;
  recipe: Recipe | undefined;
  signal: AbortSignal;
}

interface PreparationTools extends Tools {
  outputs: SetupOutputs;
  spoils(files: string, output: SetupOutput): Promise<boolean>;
}

/** Brings a slot from any state to a layout, with as little work as its last occupant allows. */
export async function prepare(tools: PreparationTools, preparation: SlotPreparation): Promise<Contents | SetupFailure> {
  const { slot, before, trees, recipe, signal } = preparation;
  const { head, files } = trees;
  const scrubbed =
    before && isThisBoot(before) && !before.spoiled ? await scrub(tools.programs, slot, signal) : undefined;
  const kept = scrubbed && before;
  const sameOutput = kept && kept.output?.key === recipe?.key && (!kept.output || existsSync(kept.output.copy));
  const sameHead = kept?.head.commit === head.commit && kept.head.objects === head.objects;
  if (sameOutput && sameHead && kept.files === files && !scrubbed.touched) return kept;

  if (!kept) await empty(tools.programs, slot);
  trustIndex(slot);
  let output = kept?.output;
  if (!sameOutput) {
    await removeTrees(tools.programs, slot.work, output?.roots ?? []);
    writeFileSync(slot.excludes, '');
    const installed = recipe && (await tools.outputs.install({ slot, recipe, head, signal }));
    if (installed && 'setupFailed' in installed) return installed;
    output = installed;
    writeFileSync(slot.excludes, excludePatterns(output?.roots ?? []));
    trustIndex(slot);
  } else if (output && scrubbed.touched) {
    await restoreOutput(tools.programs, slot, { output, thinned: scrubbed.thinned }, signal);
  }
  // After the output, so that a build tool finds each file that differs from what was built newer than it.
  if (sameOutput || output?.builtFrom !== files) await layOut(tools.vault, slot, files, signal);
  await writeOwnRepository(tools, slot, trees, signal);
  if (!sameOutput || !sameHead || scrubbed.lostFolder) await writeFolderList(tools.programs, slot, signal);
  const spoiled = output !== undefined && (await tools.spoils(files, output));
  await stamp(slot);
  return { boot: bootTime(), head, files, output, spoiled };
}

async function empty(programs: Programs, slot: Slot): Promise<void> {
  if (existsSync(slot.folder)) await removeTrees(programs, slot.folder, ['work']);
  rmSync(slot.index, { force: true });
  mkdirSync(slot.work, { recursive: true });
}

const excludePatterns = (roots: RawPath[]): Buffer =>
  toBytes(roots.map((root) => `/${root.replace(/[\\*?[ ]/g, '\\$&').replace(/[\r\n]/g, '?')}\n`).join(''));
