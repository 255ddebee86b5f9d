import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { diskFiles } from '../disk/disk-files.ts';
import type { PrivateStore } from './private-store.ts';
import { splitRecords, toText } from './raw-path.ts';
import { badRepository } from './source-tree.ts';
import type { UserGit } from './user-git.ts';

const POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\n(ext-.*\n)*oid sha256:([0-9a-f]{64})\nsize \d+\n?$/;
const OID_LINE = '^oid sha256:[0-9a-f]\\{64\\}$';
const LARGEST_POINTER_BYTES = 1024;

const digestOf = (content: Uint8Array): string => createHash('sha256').update(content).digest('hex');
const objectPath = (store: string, oid: string): string =>
  join(store, 'objects', oid.slice(0, 2), oid.slice(2, 4), oid);

/** Where candidates' objects wait. */
export const ownLfsStore = (vault: PrivateStore): string => join(vault.folder, '../lfs');

/** `storage` is the user's `lfs.storage`. */
export const usersLfsStore = (objects: string, storage?: string): string => resolve(objects, '..', storage || 'lfs');

export function parsePointer(bytes: Uint8Array): { oid: string; hasExtension: boolean } | undefined {
  const match = bytes.length < LARGEST_POINTER_BYTES ? POINTER.exec(Buffer.from(bytes).toString()) : null;
  return match?.[2] ? { oid: match[2], hasExtension: match[1] !== undefined } : undefined;
}

/** Undefined when no store has it whole. */
export function readLfsObject(stores: string[], oid: string): Uint8Array | undefined {
  for (const store of stores) {
    const content = diskFiles.readBytes(objectPath(store, oid));
    if (content && digestOf(content) === oid) return content;
  }
  return undefined;
}

/** Keeps a file's content, and returns what Git stores for it. */
export function storeLfsObject(store: string, content: Uint8Array): Uint8Array {
  if (content.length === 0 || parsePointer(content)) return content;
  const oid = digestOf(content);
  if (!existsSync(objectPath(store, oid))) diskFiles.writeDurably(objectPath(store, oid), content);
  return Buffer.from(`version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize ${content.length}\n`);
}

/** Gives the user's store the objects that `tree` points at, and none of any other candidate's. */
export async function deliverLfsObjects(
  git: UserGit,
  vault: PrivateStore,
  tree: string,
  objects: string,
): Promise<void> {
  const own = ownLfsStore(vault);
  if (!existsSync(own)) return;
  const theirs = usersLfsStore(objects, await git.probe('config', 'lfs.storage'));
  const found = await vault.attempt(['grep', '-h', '-I', '-G', OID_LINE, tree]);
  if (found.stderr) throw new Error(found.stderr.trim());
  for (const oid of found.stdout.toString().match(/[0-9a-f]{64}/g) ?? []) {
    if (existsSync(objectPath(own, oid)) && !readLfsObject([theirs], oid))
      diskFiles.writeDurably(objectPath(theirs, oid), readFileSync(objectPath(own, oid)));
  }
}

/** The arguments that do the work of the `pre-push` hook of Git LFS. Undefined where there is nothing to upload. */
export async function lfsUpload(git: UserGit): Promise<string[] | undefined> {
  const [objects, storage, verifiesLocks] = await Promise.all([
    git.ask('rev-parse', '--path-format=absolute', '--git-path', 'objects'),
    git.probe('config', 'lfs.storage'),
    git.probe('config', 'lfs.locksverify'),
  ]);
  if (diskFiles.list(join(usersLfsStore(objects, storage), 'objects')).length === 0) return undefined;
  if ((await git.probe('config', '--get-regexp', '^filter\\.lfs\\.')) === undefined) return undefined;
  // Left unset, Git LFS asks the server, and writes the answer into the user's config.
  return ['-c', `lfs.locksverify=${verifiesLocks ?? 'false'}`, 'lfs', 'push'];
}

/** For workspaces that hold bytes as they are stored. */
export async function refuseLfs(vault: PrivateStore, tree: string): Promise<void> {
  const grep = (...args: string[]) => vault.attempt(['grep', '-G', ...args], { env: { GIT_LITERAL_PATHSPECS: '0' } });
  if (!(await grep('-q', '^[^#]*filter=lfs', tree, '--', '*.gitattributes')).ok) return;
  const [first] = splitRecords((await grep('-l', '-z', '-I', OID_LINE, tree)).stdout);
  if (!first) return;
  throw badRepository(
    `${toText(first.slice(tree.length + 1))} is stored in Git LFS, so a workspace would hold only its pointer. ` +
      "Run the campaign in a clone where `git lfs migrate export --include='*'` has made such files ordinary.",
  );
}
