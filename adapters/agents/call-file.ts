import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';

/** Writes a file for the program into the call's folder. It is renamed into place, since the call may be running. */
export function writeCallFile(folder: string, name: string, content: string | Buffer): string {
  const path = resolve(folder, name);
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${path}.draft`, content);
  renameSync(`${path}.draft`, path);
  return path;
}
