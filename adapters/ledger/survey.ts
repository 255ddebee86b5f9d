import { createHash, hash } from 'node:crypto';
import { existsSync, lstatSync, readlinkSync, readSync, realpathSync } from 'node:fs';
import type { TrackedSource } from '../../actors/ports/checkout.ts';
import { refuse } from '../../machines/optimizer/refusal.ts';
import { fingerprint } from '../../machines/optimizer/source.ts';
import { withDescriptor } from '../disk/disk-files.ts';
import { onDisk, parentOf, splitRecords, toText } from '../git/raw-path.ts';
import { assertRealFolder, foldersAbove } from './ancestors.ts';
import { readGit } from './read-git.ts';

const CHUNK_BYTES = 1 << 20;
const SUBMODULE_MODE = '160000';

/** Trusts neither Git's diff, which normalises line endings, nor sizes and times, which an edit can keep. */
export async function survey(root: string): Promise<TrackedSource> {
  if (!existsSync(root)) refuse(`The checkout ${root} does not exist.`);
  const [place, index] = await Promise.all([
    readGit(root, ['rev-parse', '--show-toplevel', 'HEAD']),
    readGit(root, ['ls-files', '-z', '--stage', '-v']),
  ]).catch((error: { stderr?: Buffer }) => {
    if (!error.stderr?.length) throw error;
    return refuse(`${root} is not a Git checkout with a commit (${String(error.stderr).split('\n')[0]}).`);
  });
  const [top = '', head = ''] = place.toString().split('\n');
  if (realpathSync.native(top) !== realpathSync.native(root))
    refuse(`${root} is not the top of its checkout. Give ${top} as the root.`);
  return { head, indexSha256: hash('sha256', index), files: fingerprintFiles(root, index) };
}

function fingerprintFiles(root: string, index: Buffer): Map<string, string> {
  const files = new Map<string, string>();
  const checkedFolders = new Set<string>();
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  for (const entry of splitRecords(index)) {
    const tab = entry.indexOf('\t');
    const path = entry.slice(tab + 1);
    const name = readableName(path);
    assertPlainEntry(entry.slice(0, tab), name);
    const folder = parentOf(path);
    if (!checkedFolders.has(folder)) {
      for (const above of foldersAbove(path)) assertRealFolder(locate(root, above), readableName(above));
      checkedFolders.add(folder);
    }
    files.set(name, fingerprintFile(locate(root, path), name, chunk));
  }
  return files;
}

/** `fields` is the tag, mode, object and stage of an index entry. */
function assertPlainEntry(fields: string, name: string): void {
  const [tag] = fields;
  if (fields.startsWith(SUBMODULE_MODE, 2)) {
    refuse(`${JSON.stringify(name)} is a submodule. Numeric campaigns do not support submodules.`);
  }
  if (tag === 'H') return;
  if (!fields.endsWith(' 0')) refuse(`${JSON.stringify(name)} has an unresolved merge conflict. Resolve it first.`);
  const flag = tag === 'h' ? 'assume-unchanged' : 'skip-worktree';
  refuse(
    `${JSON.stringify(name)} is marked ${flag}, so Git can hide edits to it. If you mean to, clear the flag with "git update-index --no-${flag}".`,
  );
}

function fingerprintFile(location: string | Buffer, name: string, chunk: Buffer): string {
  const stats = lstatSync(location, { throwIfNoEntry: false });
  if (!stats) return fingerprint(null);
  if (stats.isSymbolicLink()) return `@${readlinkSync(location, 'hex')}`;
  if (!stats.isFile()) refuse(`${JSON.stringify(name)} is tracked, but is not a regular file or a symlink.`);
  const sha256 = withDescriptor(location, (descriptor) => hashContent(descriptor, stats.size, chunk));
  return fingerprint({ sha256, mode: stats.mode });
}

function hashContent(descriptor: number, size: number, chunk: Buffer): string {
  const next = (): Buffer => chunk.subarray(0, readSync(descriptor, chunk, 0, chunk.length, null));
  let bytes = next();
  // Most source files fit one read, and a hash object costs more than hashing them.
  if (bytes.length === size && size < chunk.length) return hash('sha256', bytes);
  const content = createHash('sha256');
  for (; bytes.length > 0; bytes = next()) content.update(bytes);
  return content.digest('hex');
}

const isAscii = (path: string): boolean => !/[\x80-\xff]/.test(path);

const locate = (root: string, path: string): string | Buffer =>
  isAscii(path) ? `${root}/${path}` : onDisk(root, path);

/** A name that is not UTF-8 keeps its bytes behind a NUL, which no other name has. */
function readableName(path: string): string {
  if (isAscii(path)) return path;
  const name = toText(path);
  return name.includes('\ufffd') ? `${name}\0${path}` : name;
}
