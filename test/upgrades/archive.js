// A folder as one file. Unlike tar it keeps no owner, and needs no program to read.
import { chmodSync, lstatSync, mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliCompressSync, brotliDecompressSync } from 'node:zlib';

/** Each entry by its path, parents first. A file has `bytes`, one character for each. */
export const readTree = (root) =>
  Object.fromEntries(
    readdirSync(root, { recursive: true })
      .sort()
      .map((path) => {
        const stats = lstatSync(join(root, path));
        const bytes = stats.isDirectory() ? undefined : readFileSync(join(root, path), 'latin1');
        return [path, { mode: stats.mode & 0o777, time: Math.ceil(stats.mtimeMs), bytes }];
      }),
  );

export function writeTree(root, tree) {
  for (const [name, { mode, time, bytes }] of Object.entries(tree)) {
    const path = join(root, name);
    if (bytes === undefined) mkdirSync(path);
    else writeFileSync(path, bytes, 'latin1');
    chmodSync(path, mode);
    // A job's finish time is the time of a file.
    utimesSync(path, time / 1000, time / 1000);
  }
}

export const readArchive = (path) => JSON.parse(brotliDecompressSync(readFileSync(path)));

export const writeArchive = (path, archive) => writeFileSync(path, brotliCompressSync(JSON.stringify(archive)));
