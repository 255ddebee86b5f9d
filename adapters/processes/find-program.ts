import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { orUndefined } from '../errors/or-undefined.ts';

/** The file that `exec` would run for this name. */
export function findProgram(name: string, searchPath: string | undefined, cwd = '/'): string | undefined {
  const folders = name.includes('/') ? [''] : (searchPath ?? '/usr/bin:/bin').split(delimiter);
  return folders.map((folder) => resolve(cwd, folder, name)).find((path) => orUndefined(() => isExecutable(path)));
}

function isExecutable(path: string): boolean {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
  accessSync(path, constants.X_OK);
  return true;
}
