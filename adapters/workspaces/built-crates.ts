import { copyFileSync, existsSync, mkdirSync, renameSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { parse } from 'smol-toml';
import type { Confinement } from '../../actors/ports/jobs.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { orUndefined } from '../errors/or-undefined.ts';
import { collidesWith, lineOf, parentOf, type RawPath, toRaw, toText } from '../git/raw-path.ts';
import { changedEntries, listTree } from '../git/tree-entries.ts';
import { entriesIn, namesIn } from '../sandbox/parts/paths.ts';
import { ignoredPaths, type Occupied } from './capture.ts';
import { readRecord, writeRecord } from './records.ts';
import type { Tools } from './slot.ts';

const TAG = 'CACHEDIR.TAG';
const FINGERPRINTS = '.fingerprint';
const UNIT = /^(.+)-([0-9a-f]{16})$/;
const HASH_OF_OUTPUT = /-([0-9a-f]{16})(\.|$)/;

/** What a layer of crates was built from. Its files are in `files` beside this. */
interface CratesRecord {
  tree: string;
  /** Folders of Cargo's, as paths in the workspace. */
  targets: string[];
  vendored: RawPath[];
}

const recordIn = (layer: string): string => join(layer, 'crates.json');

/**
 * Moves the dependencies that Cargo built in a slot into a new layer, unless `earlier` ones have them. False if there
 * are none. The project's own crates are never kept: Cargo judges them by file times, and a macro or a build script can
 * read any file, so a candidate could pass on what the base built.
 */
export async function takeCrates(tools: Tools, occupied: Occupied, layer: string, earlier: string[]): Promise<boolean> {
  const { slot, contents } = occupied;
  const paths = (await listTree(tools.vault, contents.files)).map(({ path }) => path);
  const foldersWith = (name: string) => paths.filter((path) => `/${path}`.endsWith(`/${name}`)).map(parentOf);
  const isOutput = collidesWith(contents.output?.roots ?? []);
  const tags = foldersWith('Cargo.toml')
    .map((folder) => posix.join(toText(folder), 'target', TAG))
    .filter((tag) => !isOutput(toRaw(tag)) && existsSync(join(slot.work, tag)));
  // What Git does not ignore would become part of a candidate.
  const ignored = tags.length > 0 ? await ignoredPaths(tools, occupied, tags) : [];
  const isKnown = (path: string): boolean => earlier.some((each) => existsSync(join(each, 'files', path)));

  const targets = ignored.map(dirname).filter((target) => {
    const foreign = foreignPackages(join(slot.work, dirname(target), 'Cargo.lock'));
    const parts = profilesIn(slot.work, target).flatMap((profile) => partsOf(slot.work, profile, foreign, isKnown));
    for (const part of parts) {
      mkdirSync(dirname(join(layer, 'files', part)), { recursive: true });
      renameSync(join(slot.work, part), join(layer, 'files', part));
    }
    if (parts.length > 0) copyFileSync(join(slot.work, target, TAG), join(layer, 'files', target, TAG));
    return parts.length > 0;
  });
  if (targets.length === 0) return false;
  const record: CratesRecord = { tree: contents.files, targets, vendored: foldersWith('.cargo-checksum.json') };
  writeRecord(recordIn(layer), record);
  return true;
}

/** Cargo takes a dependency's sources for fixed, so a tree that changes them, or where they come from, gets none. */
export async function cratesFor(
  { vault }: Tools,
  layer: string,
  tree: string,
): Promise<NonNullable<Confinement['crates']>> {
  const record = readRecord<CratesRecord>(recordIn(layer));
  if (!record) return [];
  const vendored = new Set(record.vendored);
  const isOfDependencies = (folder: RawPath): boolean => vendored.has(folder) || posix.basename(folder) === '.cargo';
  const changes = await changedEntries(vault, record.tree, tree, undefined, '-t');
  if (changes.some(({ path }) => lineOf(path).some(isOfDependencies))) return [];
  return [{ folder: join(layer, 'files'), targets: record.targets }];
}

/** Those from a registry or from Git, less any that shares its name with one of the project's. */
function foreignPackages(lockfile: string): Set<unknown> {
  const listed = orUndefined(() => parse(diskFiles.read(lockfile) ?? '').package);
  const packages = (Array.isArray(listed) ? listed : []) as { name?: string; source?: string }[];
  const own = new Set(packages.filter(({ source }) => !source).map(({ name }) => name));
  return new Set(packages.map(({ name }) => name).filter((name) => !own.has(name)));
}

/** Such as `target/debug`, and `target/x86_64-unknown-linux-musl/release`. */
function profilesIn(root: string, target: string): string[] {
  const below = (folder: string): string[] =>
    entriesIn(join(root, folder)).flatMap((entry) => (entry.isDirectory() ? `${folder}/${entry.name}` : []));
  const isProfile = (folder: string): boolean => existsSync(join(root, folder, FINGERPRINTS));
  return below(target).flatMap((folder) => (isProfile(folder) ? folder : below(folder).filter(isProfile)));
}

/** Cargo names all that belongs to one compilation by its hash. */
function partsOf(root: string, profile: string, foreign: Set<unknown>, isKnown: (path: string) => boolean): string[] {
  const pathsIn = (folder: string) =>
    namesIn(join(root, profile, folder)).map((name) => `${profile}/${folder}/${name}`);
  const hashes = new Set(
    pathsIn(FINGERPRINTS).flatMap((path) => {
      const [, name, hash = ''] = UNIT.exec(posix.basename(path)) ?? [];
      return foreign.has(name) && !isKnown(path) ? hash : [];
    }),
  );
  return [FINGERPRINTS, 'build', 'deps']
    .flatMap(pathsIn)
    .filter((path) => hashes.has(HASH_OF_OUTPUT.exec(posix.basename(path))?.[1] ?? 'none'));
}
