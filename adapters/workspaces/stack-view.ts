import { type Dirent, mkdirSync, readdirSync } from 'node:fs';
import { forEachPaced } from '../git/pace.ts';
import { openPrivateStore } from '../git/private-store.ts';
import { childOf, lineOf, onDisk, type RawPath, splitRecords, toBytes } from '../git/raw-path.ts';
import type { Programs } from '../processes/programs.ts';
import { throughOverlay } from '../sandbox/overlays.ts';
import type { Slot, Tools } from './slot.ts';

const MISSING = 'for path; do [ -e "$path" ] || [ -L "$path" ] || printf "%s\\0" "$path"; done';

/** How the runtime's own programs see what an occupant saw. `slot.work` has the files only for these tools. */
export interface View {
  tools: Tools;
  slot: Slot;
}

export function viewOf(tools: Tools, slot: Slot, layers: string[]): View {
  mkdirSync(slot.view, { recursive: true });
  const programs = throughOverlay(tools.programs, tools.env, [slot.work, ...layers], slot.view);
  return {
    tools: { ...tools, programs, vault: openPrivateStore(tools.vault.folder, programs) },
    slot: { ...slot, work: slot.view },
  };
}

/** Hides these paths of the layers below `root`. */
export async function writeWhiteouts(programs: Programs, root: string, paths: RawPath[]): Promise<void> {
  if (paths.length === 0) return;
  const script = 'for path; do mknod "$path" c 0 0 || exit 255; done';
  await programs.run(['xargs', '-0', 'sh', '-c', script, 'sh'], { cwd: root, input: asArguments(paths) });
}

/**
 * The topmost paths at which nothing of the layers shows any more, less `.git`. In and under these the occupant's own
 * folder has the truth, and everywhere else nothing has changed.
 */
export async function shadowedPaths(view: View, own: string, layers: string[]): Promise<RawPath[]> {
  const shadowed: RawPath[] = [];
  // A folder that was deleted and made again says so in an attribute that Node cannot read. One missing name tells too.
  const witnesses = new Map<RawPath, RawPath>();
  const pending = [{ folder: '', sources: layers }];
  await forEachPaced(pending, ({ folder, sources }) => {
    const below = mergedListing(sources, folder);
    for (const entry of entriesOf(own, folder)) {
      const [path, folders = []] = [childOf(folder, entry.name), below.get(entry.name)];
      below.delete(entry.name);
      if (path === '.git') continue;
      if (entry.isDirectory() && folders.length > 0) pending.push({ folder: path, sources: folders });
      else shadowed.push(path);
    }
    const [untouched] = below.keys();
    if (folder && untouched) witnesses.set(childOf(folder, untouched), folder);
  });
  if (witnesses.size === 0) return shadowed;
  const input = asArguments([...witnesses.keys()]);
  const missing = splitRecords(await view.tools.programs.run(['xargs', '-0', 'sh', '-c', MISSING, 'sh'], { input }));
  const all = new Set([...shadowed, ...missing.flatMap((path) => witnesses.get(path.slice('./'.length)) ?? [])]);
  return [...all].filter((path) => !lineOf(path).some((folder) => folder !== path && all.has(folder)));
}

/** Each name that the layers show in a folder, with those of them that make it up if it is a folder too. */
function mergedListing(layers: string[], folder: RawPath): Map<RawPath, string[]> {
  const shown = new Map<RawPath, string[]>();
  const settled = new Set<RawPath>();
  for (const layer of layers) {
    for (const entry of entriesOf(layer, folder)) {
      if (settled.has(entry.name)) continue;
      const above = shown.get(entry.name) ?? [];
      if (!entry.isDirectory()) settled.add(entry.name);
      if (!entry.isCharacterDevice()) shown.set(entry.name, entry.isDirectory() ? [...above, layer] : above);
    }
  }
  return shown;
}

const entriesOf = (root: string, folder: RawPath): Dirent[] =>
  readdirSync(onDisk(root, folder), { withFileTypes: true, encoding: 'latin1' });

const asArguments = (paths: RawPath[]): Buffer => toBytes(paths.map((path) => `./${path}\0`).join(''));
