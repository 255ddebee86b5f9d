import { resolve } from 'node:path';
import { diskFiles } from '../disk/disk-files.ts';

/** Writes a file for the program into the call's folder. Returns its path. */
export function writeCallFile(folder: string, name: string, content: string | Buffer): string {
  const path = resolve(folder, name);
  diskFiles.write(path, content);
  return path;
}
