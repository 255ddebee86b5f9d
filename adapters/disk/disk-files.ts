import {
  closeSync,
  existsSync,
  fsync,
  fsyncSync,
  linkSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { nanoid } from 'nanoid';
import type { Files } from '../../actors/ports/files.ts';

export const diskFiles: Files = {
  read: (path) => (sizeOf(path) === undefined ? undefined : readFileSync(path, 'utf8')),
  readBytes: (path) => (sizeOf(path) === undefined ? undefined : readFileSync(path)),
  tail(path, bytes) {
    const size = sizeOf(path);
    return size ? readPart(path, Math.max(size - bytes, 0), Math.min(size, bytes)) : '';
  },
  size: sizeOf,
  write: (path, content) => replace(path, content, false),
  writeDurably(path, content) {
    replace(path, content, true);
    syncFolder(dirname(path));
  },
  async writeDurablyAside(path, content) {
    replace(path, content, false);
    await Promise.all([path, dirname(path)].map(flush));
  },
  createDurably(path, content) {
    const draft = `${path}.${nanoid()}`;
    mkdirSync(dirname(path), { recursive: true });
    try {
      writeFileSync(draft, content, { flush: true });
      // Unlike a rename, a link never replaces.
      linkSync(draft, path);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
      throw error;
    } finally {
      rmSync(draft, { force: true });
    }
    for (const folder of [dirname(path), dirname(dirname(path))]) syncFolder(folder);
    return true;
  },
  makeFolder: (path) => void mkdirSync(path, { recursive: true }),
  list: (folder) => (existsSync(folder) ? readdirSync(folder).sort() : []),
  move(from, to) {
    if (!existsSync(from)) return;
    mkdirSync(dirname(to), { recursive: true });
    renameSync(from, to);
  },
  remove: (path) => rmSync(path, { recursive: true, force: true }),
};

export function syncFolder(folder: string): void {
  // Windows cannot open a folder.
  if (process.platform !== 'win32') withDescriptor(folder, fsyncSync);
}

async function flush(path: string): Promise<void> {
  const descriptor = openSync(path, 'r');
  await promisify(fsync)(descriptor).finally(() => closeSync(descriptor));
}

/** Only regular files count: reading a pipe that an agent left would hang. */
function sizeOf(path: string): number | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats?.isFile() ? stats.size : undefined;
}

function replace(path: string, content: string | Uint8Array, isDurable: boolean): void {
  const draft = `${path}.draft`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(draft, content, { flush: isDurable });
  renameSync(draft, path);
}

/** Opens a file or folder for reading, for the length of one call. */
export function withDescriptor<Result>(path: string | Buffer, use: (descriptor: number) => Result): Result {
  const descriptor = openSync(path, 'r');
  try {
    return use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Part of a file, as text. */
export function readPart(path: string, start: number, length: number): string {
  const buffer = Buffer.alloc(length);
  const filled = withDescriptor(path, (descriptor) => readSync(descriptor, buffer, 0, length, start));
  return buffer.toString('utf8', 0, filled);
}
