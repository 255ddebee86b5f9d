import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { diskFiles } from '../disk/disk-files.ts';
import { orUndefined } from '../errors/or-undefined.ts';
import { parseJson } from '../text/json.ts';
import type { Workspace, Workspaces } from '../workspaces/workspaces.ts';

/** Finds what one check's job writes in its workspace. Both ends are kept beside the job, so a restart loses neither. */
export function watchWrites(workspaces: Workspaces, leaseKey: string, folder: string, watched: string[]) {
  const [stampsPath, writtenPath] = [`${folder}.stamps.json`, `${folder}.written.json`];
  const undonePath = `${folder}.undone.json`;
  const stampsIn = (root: string): (string | undefined)[] =>
    watched.map((path) => orUndefined(() => String(lstatSync(join(root, path), { bigint: true }).ctimeNs)));
  const read = (path: string) => parseJson(diskFiles.read(path) ?? '') as string[] | undefined;
  return {
    begin({ path: root, undone }: Workspace): void {
      if (undone) diskFiles.write(undonePath, JSON.stringify(undone));
      diskFiles.remove(writtenPath);
      diskFiles.write(stampsPath, JSON.stringify(stampsIn(root)));
    },
    undone: () => read(undonePath),
    async written(): Promise<string[] | undefined> {
      const [stored, before, root] = [read(writtenPath), read(stampsPath), workspaces.find(leaseKey)?.path];
      if (stored || !before || !root) return stored;
      const now = stampsIn(root);
      const touched = watched.filter((_, index) => now[index] !== before[index]);
      const changed = (await workspaces.changedPaths(leaseKey)).map(({ path }) => path);
      const written = [...new Set([...touched, ...changed])];
      diskFiles.write(writtenPath, JSON.stringify(written));
      return written;
    },
  };
}
