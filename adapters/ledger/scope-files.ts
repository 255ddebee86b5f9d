import { chmodSync, existsSync, lstatSync, readFileSync, renameSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { SourceFile } from '../../actors/ports/checkout.ts';
import { refuse } from '../../machines/optimizer/refusal.ts';
import { diskFiles, syncFolder } from '../disk/disk-files.ts';
import { assertRealFolder, foldersAbove } from './ancestors.ts';

export function readScopeFile(root: string, path: string): SourceFile | null {
  const location = locate(root, path);
  const stats = lstatSync(location, { throwIfNoEntry: false });
  if (!stats) return null;
  if (stats.isFile()) return { bytes: readFileSync(location), mode: stats.mode & 0o7777 };
  const kind = stats.isSymbolicLink() ? 'a symlink' : stats.isDirectory() ? 'a directory' : 'a special file';
  return refuse(
    `${JSON.stringify(path)} is ${kind}. Only a regular file can be in scope, or reach a fleet uncommitted.`,
  );
}

export function writeScopeFile(root: string, path: string, file: SourceFile | null): void {
  const location = locate(root, path);
  const folder = dirname(location);
  if (file) {
    // The name is fixed, so that writing again clears what a crash left.
    const draft = join(folder, `.${basename(location)}.campaign-draft`);
    diskFiles.makeFolder(folder);
    rmSync(draft, { force: true });
    writeFileSync(draft, file.bytes, { flush: true, mode: file.mode });
    chmodSync(draft, file.mode);
    renameSync(draft, location);
  } else {
    rmSync(location, { force: true });
  }
  if (existsSync(folder)) syncFolder(folder);
}

export const missingFolders = (root: string, paths: readonly string[]): string[] =>
  [...new Set(paths.flatMap(foldersAbove))].filter((folder) => !existsSync(join(root, folder))).reverse();

export function removeEmptyFolders(root: string, folders: readonly string[]): void {
  for (const location of folders.map((folder) => join(root, folder))) {
    if (existsSync(location) && diskFiles.list(location).length === 0) rmdirSync(location);
  }
}

function locate(root: string, path: string): string {
  for (const folder of foldersAbove(path)) assertRealFolder(join(root, folder), folder);
  return join(root, path);
}
