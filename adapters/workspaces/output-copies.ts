import { lstatSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { forEachPaced } from '../git/pace.ts';
import type { Programs } from '../git/programs.ts';
import { childOf, lineOf, onDisk, parentOf, type RawPath, toBytes, toText } from '../git/raw-path.ts';
import type { SetupOutput } from './setup-outputs.ts';
import type { Slot } from './slot.ts';

/** Keeps times, modes and the text of symbolic links, and makes no hard link. */
const COPY = `cp -RPp ${process.platform === 'linux' ? '--reflink=auto' : ''} "$@" "$0"`;

/** Copies paths from under one folder to the same places under another. */
export async function copyPaths(
  programs: Programs,
  { from, to, paths }: { from: string; to: string; paths: RawPath[] },
  signal: AbortSignal,
): Promise<void> {
  const byParent = new Map<RawPath, string>();
  for (const path of paths) byParent.set(parentOf(path), `${byParent.get(parentOf(path)) ?? ''}./${path}\0`);
  for (const [parent, list] of byParent) {
    mkdirSync(onDisk(to, parent), { recursive: true });
    const argv = ['xargs', '-0', 'sh', '-c', COPY, join(to, toText(parent))];
    await programs.run(argv, { cwd: from, input: toBytes(list), signal });
  }
}

/** Copies back what a scrub left missing. Only the output's roots and the folders in `thinned` can lack anything. */
export async function restoreOutput(
  programs: Programs,
  slot: Slot,
  { output, thinned }: { output: SetupOutput; thinned: Iterable<RawPath> },
  signal: AbortSignal,
): Promise<void> {
  const roots = new Set(output.roots);
  const paths: RawPath[] = [];
  await forEachPaced(roots, (root) => {
    if (!lstatSync(onDisk(slot.work, root), { throwIfNoEntry: false })) paths.push(root);
  });
  await forEachPaced(thinned, (folder) => {
    if (!lineOf(folder).some((path) => roots.has(path))) return;
    const present = new Set(readdirSync(onDisk(slot.work, folder), 'latin1'));
    for (const name of readdirSync(onDisk(output.copy, folder), 'latin1')) {
      if (!present.has(name)) paths.push(childOf(folder, name));
    }
  });
  await copyPaths(programs, { from: output.copy, to: slot.work, paths }, signal);
}
