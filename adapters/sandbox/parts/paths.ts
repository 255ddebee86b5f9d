import {
  constants,
  type Dirent,
  lstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  type Stats,
  statSync,
} from 'node:fs';
import { userInfo } from 'node:os';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { orUndefined } from '../../errors/or-undefined.ts';

const MOST_LINKS = 40;

/** Where a path really leads, and the symbolic links on the way. */
export interface Trace {
  path: string;
  isFolder: boolean;
  links: { path: string; target: string }[];
}

/** Undefined when the path leads nowhere, or where this user may not look. */
export function trace(given: string): Trace | undefined {
  const pending = resolve(given).split('/');
  const found: Trace = { path: '/', isFolder: true, links: [] };
  try {
    const last = lstatSync(given, { throwIfNoEntry: false });
    if (!last) return undefined;
    // Most paths have no link, which one call can tell.
    if (!last.isSymbolicLink() && realpathSync.native(given) === given)
      return { path: given, isFolder: last.isDirectory(), links: [] };
    for (let name = pending.shift(); name !== undefined; name = pending.shift()) {
      if (!name) continue;
      const path = join(found.path, name);
      const stats = lstatSync(path);
      if (stats.isSymbolicLink()) {
        const target = readlinkSync(path);
        if (found.links.push({ path, target }) > MOST_LINKS) return undefined;
        pending.unshift(...target.split('/'));
        found.path = isAbsolute(target) ? '/' : dirname(path);
      } else {
        found.path = path;
        found.isFolder = stats.isDirectory();
      }
    }
    return found;
  } catch {
    return undefined;
  }
}

export const namesIn = (folder: string): string[] => orUndefined(() => readdirSync(folder)) ?? [];

export const entriesIn = (folder: string): Dirent[] =>
  orUndefined(() => readdirSync(folder, { withFileTypes: true })) ?? [];

/** Containers may run under an id that has no account. */
export const accountHome = (): string | undefined => orUndefined(() => userInfo().homedir);

/** Like `trace`, for a path whose last parts may not exist yet. */
export function traceAhead(given: string): Trace {
  const found = trace(given);
  if (found) return found;
  const parent = traceAhead(dirname(resolve(given)));
  return { ...parent, path: join(parent.path, basename(given)), isFolder: true };
}

export const statOf = (path: string): Stats | undefined => orUndefined(() => statSync(path, { throwIfNoEntry: false }));

/** Whether other users may not read it. */
export const isClosed = (path: string): boolean => ((statOf(path)?.mode ?? 0o777) & constants.S_IROTH) === 0;

/** The text of a regular file. A pipe would block the coordinator, and a huge file would stall it. */
export function smallText(path: string, mostBytes = 2 ** 20): string | undefined {
  const stats = statOf(path);
  if (!stats?.isFile() || stats.size > mostBytes) return undefined;
  return orUndefined(() => new TextDecoder().decode(readFileSync(path)));
}
