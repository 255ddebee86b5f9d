import { copyFileSync, lstatSync, mkdirSync } from 'node:fs';
import { abortable } from '../../actors/host/deferred.ts';
import { orUndefined } from '../errors/or-undefined.ts';
import { lineOf, onDisk, parentOf, type RawPath, toBytes, toRaw } from '../git/raw-path.ts';
import { changedEntries, MODES } from '../git/tree-entries.ts';
import { writeExcludes } from './excludes.ts';
import type { LayerStore } from './layer-store.ts';
import type { SetupOutput } from './output-copies.ts';
import { type OwnRepository, writeOwnRepository } from './own-repository.ts';
import { type Contents, describeContents, type SlotPreparation } from './preparation.ts';
import { nameFor } from './records.ts';
import { removePath } from './removal.ts';
import { inSlot, layOut, type Slot, type Tools, trustIndex } from './slot.ts';
import { viewOf, writeWhiteouts } from './stack-view.ts';

/** A layer serves every lease that waits for it, so none of them can stop its making. */
const UNSTOPPED = new AbortController().signal;

/** What lies under the top layer: the output of `setup`, over the files of an input. */
interface Ground {
  base: Slot;
  baseFiles: string;
  output: SetupOutput | undefined;
}

/**
 * Gives a slot an empty folder over shared layers. The top one has a `.git` and what the layout changes, and serves only
 * that very layout. `claim` is told of each layer before it can be evicted.
 */
export async function prepareStack(
  tools: Tools & { layers: LayerStore },
  preparation: SlotPreparation,
  claim: (layer: string) => void,
): Promise<Contents> {
  const { slot, trees, lent: output, signal } = preparation;
  const { own, contents } = describeContents(preparation);
  const take = async (...asked: Parameters<LayerStore['take']>): Promise<[Slot, string]> => {
    const layer = tools.layers.take(...asked);
    claim(layer.slot.name);
    return [layer.slot, await abortable(layer.ready, signal)];
  };
  // Later inputs differ little from the first. Held-out tests are in no base that a job without them stands on.
  const [base, baseFiles] = await take(nameFor(['base', trees.hidden]), trees.head.files, (layer) =>
    layOut(tools.vault, layer, trees.head.files, UNSTOPPED),
  );
  const ground = { base, baseFiles, output };
  const key = nameFor([base.name, output?.copy, contents.repository, trees.head.files, trees.files]);
  const [top] = await take(key, trees.files, (layer) => fillTop(tools, layer, ground, own));
  mkdirSync(slot.folder, { recursive: true });
  await removePath(tools.programs, slot.folder, 'work');
  mkdirSync(slot.work);
  const layers = [top.work, ...layersOf(ground)];
  return { ...contents, output, spoiled: false, layers, stack: { top: top.name, base: base.name } };
}

const layersOf = ({ base, output }: Ground): string[] => [...(output ? [output.copy] : []), base.work];

async function fillTop(tools: Tools, top: Slot, ground: Ground, own: OwnRepository): Promise<void> {
  const { vault, programs } = tools;
  const { base, baseFiles, output } = ground;
  const { written, removed } = await changesOver(tools, ground, own.files);
  copyFileSync(base.index, top.index);
  if (own.files !== baseFiles) {
    trustIndex(top);
    await vault.git(['read-tree', '--reset', own.files], inSlot(top));
  }
  if (written.length > 0) {
    trustIndex(top);
    const input = toBytes(written.map((path) => `${path}\0`).join(''));
    await vault.git(['checkout-index', '--force', '--index', '-z', '--stdin'], { ...inSlot(top), input });
  }
  for (const folder of new Set(removed.map(parentOf))) mkdirSync(onDisk(top.work, folder), { recursive: true });
  await writeWhiteouts(programs, top.work, removed);
  writeExcludes(top, own.head, output?.roots ?? []);
  await writeOwnRepository(tools, top, { ...own, view: viewOf(tools, top, layersOf(ground)) }, UNSTOPPED);
}

/** What the top layer has to write and to hide, for the stack to show `files` and the output. */
async function changesOver(
  { vault }: Tools,
  { baseFiles, output }: Ground,
  files: string,
): Promise<{ written: RawPath[]; removed: RawPath[] }> {
  const since = (tree = files) => (tree === files ? [] : changedEntries(vault, tree, files, undefined, '-t'));
  const [sinceBase, sinceBuild] = await Promise.all([since(baseFiles), since(output?.builtFrom)]);
  const isGone = ({ id }: { id: string }): boolean => /^0+$/.test(id);
  // A build tool has to find each file that differs from what was built newer than the output, which the base may not be.
  const changed = new Set(sinceBuild.map(({ path }) => path));
  const undone = (output?.undone ?? []).filter((name) => !name.includes('\uFFFD')).map(toRaw);
  const present = [...sinceBase, ...sinceBuild].filter((entry) => !isGone(entry));
  const written = new Set([
    ...present.filter(({ mode }) => mode !== MODES.folder).map(({ path }) => path),
    ...undone.filter((path) => !changed.has(path)),
  ]);

  const stays = new Set(present.map(({ path }) => path));
  const gone = new Set(sinceBase.flatMap((entry) => (isGone(entry) && !stays.has(entry.path) ? entry.path : [])));
  const inOutput = (path: RawPath) => output && orUndefined(() => lstatSync(onDisk(output.copy, path)));
  const hidesItsFiles = (folder: RawPath): boolean =>
    written.has(folder) || (gone.has(folder) && !inOutput(folder)?.isDirectory());
  const removed = [...gone].filter((path) => !lineOf(parentOf(path)).some(hidesItsFiles) && !inOutput(path));
  return { written: [...written], removed };
}
