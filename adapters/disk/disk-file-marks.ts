import { chmodSync, statSync } from 'node:fs';
import type { FileMarks } from '../../actors/ports/file-marks.ts';
import { orUndefined } from '../errors/or-undefined.ts';

export const diskFileMarks: FileMarks = {
  stamp(path) {
    const stats = statsOf(path);
    return stats?.isFile() ? `${stats.ino}:${stats.size}:${stats.ctimeNs}` : undefined;
  },
  isFolder: (path) => statsOf(path)?.isDirectory() ?? false,
  isExecutable: (path) => ((statsOf(path)?.mode ?? 0n) & 0o100n) !== 0n,
  makeExecutable: (path) => chmodSync(path, statSync(path).mode | 0o111),
};

// A word of a command may be too long for a path, or lead through a file.
const statsOf = (path: string) => orUndefined(() => statSync(path, { bigint: true, throwIfNoEntry: false }));
