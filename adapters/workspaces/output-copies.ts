import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { forEachPaced } from '../git/pace.ts';
import { childOf, lineOf, onDisk, parentOf, type RawPath, splitRecords, toBytes, toText } from '../git/raw-path.ts';
import type { Programs } from '../processes/programs.ts';
import type { SetupReads } from './setup-watch.ts';
import type { Slot } from './slot.ts';

/** A champion is gated several times, with a round in between that takes every slot. Four squads run at once. */
export const KEPT_OWN_BUILDS = 4;

const LARGEST_REWRITTEN_BYTES = 16 * 2 ** 20;

/** Keeps times, modes and the text of symbolic links, and makes no hard link. */
const COPY = `cp -RPp ${process.platform === 'linux' ? '--reflink=auto' : ''} "$@" "$0"`;

/** What one run of `setup` left. */
export interface SetupOutput {
  boot: number;
  key: string;
  builtFrom: string;
  /** The topmost untracked paths. */
  roots: RawPath[];
  /** Absent where the file system cannot tell. */
  reads?: SetupReads;
  /** Tracked files that it wrote, and that were put back. */
  undone?: string[];
  /** The folder with a pristine copy of them. */
  copy: string;
  /** The disk that it takes, and that its downloads do. */
  bytes?: number;
  downloadedBytes?: number;
  /** The folders with what it downloaded in the sandbox, and with what it was given of the user's own `setup`. */
  downloads?: string[];
  /** The key of that one's output, which has to stay as long as this one does. */
  ownKey?: string;
  /** The slot that it was built in, and the text files that hold that name. */
  origin: { slot: string; namedIn: RawPath[] };
}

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
  await copyOutput(programs, slot, { output, paths }, signal);
}

/** Copies parts of an output into a slot, and puts that slot's name in place of the one that it was built in. */
export async function copyOutput(
  programs: Programs,
  slot: Slot,
  { output, paths }: { output: SetupOutput; paths: RawPath[] },
  signal: AbortSignal,
): Promise<void> {
  await copyPaths(programs, { from: output.copy, to: slot.work, paths }, signal);
  if (output.origin.slot === slot.name) return;
  const copied = new Set(paths);
  await forEachPaced(output.origin.namedIn, (path) => {
    if (!lineOf(path).some((part) => copied.has(part))) return;
    const file = onDisk(slot.work, path);
    const { mode, atimeMs, mtimeMs } = statSync(file);
    const text = readFileSync(file, 'latin1').replaceAll(output.origin.slot, slot.name);
    chmodSync(file, 0o600);
    writeFileSync(file, text, 'latin1');
    chmodSync(file, mode);
    // A build tool must not take the file for newer than what was built from it.
    utimesSync(file, atimeMs / 1000, mtimeMs / 1000);
  });
}

/**
 * The files of an output that hold the name of its slot, as pnpm's shims do. Undefined when the output cannot be moved:
 * a binary file may hold the name in pieces or under a checksum as well.
 */
export async function findMovableMentions(
  programs: Programs,
  copy: string,
  { name }: Slot,
  signal: AbortSignal,
): Promise<RawPath[] | undefined> {
  const search = (argv: string[]) => programs.attempt(argv, { cwd: copy, signal });
  const [inFiles, inNames] = await Promise.all([
    search(['grep', '-rlF', '--null', '-D', 'skip', '-e', name, '.']),
    search(['find', '.', '(', '-lname', `*${name}*`, '-o', '-name', `*${name}*`, ')', '-print0']),
  ]);
  const files = splitRecords(inFiles.stdout).map((path) => path.slice('./'.length));
  // A search that complains, as BusyBox's do of these options, may have missed some.
  let isMovable = inNames.stdout.length === 0 && !inFiles.stderr && !inNames.stderr;
  await forEachPaced(files, (path) => {
    const file = onDisk(copy, path);
    isMovable &&= statSync(file).size <= LARGEST_REWRITTEN_BYTES && !readFileSync(file).includes(0);
  });
  return isMovable ? files : undefined;
}
