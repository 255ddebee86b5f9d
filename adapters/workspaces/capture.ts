import { lstatSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { editsFromDisk, fileFinder } from '../git/disk-edits.ts';
import type { Origin } from '../git/origin/origin.ts';
import { forEachPaced, mapPaced } from '../git/pace.ts';
import { collidesWith, isStorable, lineOf, type RawPath, splitRecords, toRaw, toText } from '../git/raw-path.ts';
import { editTree, type TreeEdit } from '../git/tree-edits.ts';
import { MODES } from '../git/tree-entries.ts';
import type { Programs } from '../processes/programs.ts';
import type { Contents } from './preparation.ts';
import { removeTrees } from './removal.ts';
import { below } from './scrub.ts';
import { inSlot, type LeaseRecord, type Slot, slotAt, type Tools } from './slot.ts';
import { shadowedPaths, type View, viewOf, writeWhiteouts } from './stack-view.ts';

const MOST_PRUNED_ROOTS = 20;
// Git compares each with every tracked path.
const MOST_PATHSPECS = 200;
const REPLACEMENT_CHARACTER = '\uFFFD';

export interface Occupied {
  slot: Slot;
  contents: Contents;
  lease: LeaseRecord;
  origin: Origin | undefined;
}

export async function changedPaths(tools: Tools, occupied: Occupied): Promise<{ path: string; bytes: number }[]> {
  const paths = await listChanges(tools, occupied);
  const look = fileFinder(occupied.slot.work);
  return mapPaced(paths, (path) => ({ path: toText(path), bytes: look(path)?.size ?? 0 }));
}

export async function ignoredPaths(tools: Tools, occupied: Occupied, folders: string[]): Promise<string[]> {
  const {
    tools: { vault },
    slot,
  } = wholeOf(tools, occupied);
  const flags = ['--others', '--ignored', '--exclude-standard', `--exclude-from=${slot.excludes}`];
  const isOutput = collidesWith(occupied.contents.output?.roots ?? []);
  const records = splitRecords(await vault.git(['ls-files', '-z', ...flags, '--', ...folders], inSlot(slot)));
  return records.filter((path) => !isOutput(path)).map(toText);
}

export async function freeze(tools: Tools, occupied: Occupied, names: string[]): Promise<string> {
  const { slot, lease, origin } = occupied;
  const wanted = new Set(names);
  // A name that is not UTF-8 lost bytes on its way to the caller, so it is looked up again.
  const paths = names.some((name) => name.includes(REPLACEMENT_CHARACTER))
    ? (await listChanges(tools, occupied)).filter((path) => wanted.has(toText(path)))
    : [...wanted].map(toRaw);
  const isFixed = collidesWith([...lease.fixed, ...includedPaths(origin)]);
  const storable = paths.filter((path) => isStorable(path) && !isFixed(path));
  const store = async () => {
    const { holds } = await ownPartOf(tools, occupied);
    const edits = (await editsFromDisk(slot.work, storable.filter(holds))).filter(canBeCheckedOut);
    return origin ? origin.conversions.toStored(lease.tree, edits) : editTree(tools.vault, lease.tree, edits);
  };
  return store().catch(async (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EACCES') throw error;
    await makeReadable(tools.programs, slot);
    return store();
  });
}

const includedPaths = (origin: Origin | undefined): RawPath[] => origin?.included.map(({ path }) => path) ?? [];

const canBeCheckedOut = (edit: TreeEdit): boolean =>
  !('mode' in edit && edit.mode === MODES.link && /(^|\/)\.gitmodules(\/|$)/i.test(edit.path));

/** Shows all tracked files. Those of a stack are known to the index of its top layer. */
function wholeOf(tools: Tools, { slot, contents: { stack, layers = [] } }: Occupied): View {
  if (!stack) return { tools, slot };
  const { index, excludes } = slotAt(dirname(layers[0] ?? ''));
  return viewOf(tools, { ...slot, index, excludes }, layers);
}

/** The part of a workspace for which the slot's own folder has the truth. The rest is as it was leased. */
async function ownPartOf(
  tools: Tools,
  occupied: Occupied,
): Promise<{ tops?: RawPath[]; holds(path: RawPath): boolean }> {
  const { stack, layers = [] } = occupied.contents;
  if (!stack) return { holds: () => true };
  const tops = await shadowedPaths(wholeOf(tools, occupied), occupied.slot.work, layers);
  return { tops, holds: collidesWith(tops) };
}

/** None stands for all. An argument has to be text. */
function pathspecsFor(tops: RawPath[] = []): string[] {
  const names = tops.map(toText);
  return names.length > MOST_PATHSPECS || names.some((name) => name.includes(REPLACEMENT_CHARACTER)) ? [] : names;
}

/** Git looks at every file of an index on disk, whatever paths it is asked about. */
async function indexOfPart({ vault }: Tools, { slot, contents }: Occupied, pathspecs: string[]): Promise<string> {
  const input = await vault.recall(['ls-tree', '-r', '-z', contents.files, '--', ...pathspecs]);
  for (const path of [slot.index, `${slot.index}.lock`]) rmSync(path, { force: true });
  if (input.length > 0) await vault.git(['update-index', '-z', '--index-info'], { ...inSlot(slot), input });
  return slot.index;
}

async function listChanges(tools: Tools, occupied: Occupied): Promise<RawPath[]> {
  const { slot, contents, origin } = occupied;
  if (!lstatSync(slot.work, { throwIfNoEntry: false })?.isDirectory()) return [];
  const roots = contents.output?.roots ?? [];
  const cleared = await clearObstacles(tools.programs, slot, roots);
  // What they had replaced must not show again.
  if (contents.stack) await writeWhiteouts(tools.programs, slot.work, cleared);
  const { tops, holds } = await ownPartOf(tools, occupied);
  if (tops?.length === 0) return [];
  const [whole, pathspecs] = [wholeOf(tools, occupied), pathspecsFor(tops)];
  const index = pathspecs.length > 0 ? await indexOfPart(tools, occupied, pathspecs) : whole.slot.index;
  const list = async (...args: string[]) =>
    splitRecords(
      await whole.tools.vault.git(['ls-files', '-z', ...args, '--', ...pathspecs], inSlot({ ...whole.slot, index })),
    );
  const records = await list(
    '-t',
    '--modified',
    '--others',
    '--exclude-standard',
    `--exclude-from=${whole.slot.excludes}`,
  );

  const outputRoots = new Set(roots);
  const look = fileFinder(slot.work);
  const paths = new Set<RawPath>();
  const links = new Set<RawPath>();
  await forEachPaced(records, (record) => {
    const path = record.slice('? '.length);
    const isNew = record.startsWith('?');
    if (!isStorable(path) || (isNew && lineOf(path).some((folder) => outputRoots.has(folder)))) return;
    paths.add(path);
    if (isNew && look(path)?.isSymbolicLink()) links.add(path);
  });
  if (links.size > 0) {
    // Git looks through a link that took the place of a folder, and may find the folder's files unchanged.
    await forEachPaced(await list(), (path) => lineOf(path).some((folder) => links.has(folder)) && paths.add(path));
  }
  for (const path of includedPaths(origin)) paths.delete(path);
  return [...paths].filter(holds).sort();
}

/** Git would skip the files of a nested repository, and would wait for ever on a pipe named `.gitignore`. */
async function clearObstacles(programs: Programs, slot: Slot, roots: RawPath[]): Promise<RawPath[]> {
  const pattern = (path: RawPath) => `${slot.work}/${toText(path)}`.replace(/[\\*?[]/g, '\\$&');
  const skipped = ['.git', ...roots.slice(0, MOST_PRUNED_ROOTS)].flatMap((path) => [
    '-path',
    pattern(path),
    '-prune',
    '-o',
  ]);
  const obstacle = ['(', '-name', '.git', '-o', '-type', 'p', ')', '-prune', '-print0'];
  const find = () => programs.attempt(['find', slot.work, ...skipped, ...obstacle]);
  let found = await find();
  if (!found.ok) {
    await makeReadable(programs, slot);
    found = await find();
  }
  const obstacles = below(slot, found.stdout);
  await removeTrees(programs, slot.work, obstacles);
  return obstacles;
}

const makeReadable = (programs: Programs, slot: Slot) => programs.attempt(['chmod', '-R', 'u+rwX', slot.work]);
