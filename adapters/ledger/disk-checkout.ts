import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { devNull } from 'node:os';
import { dirname, join } from 'node:path';
import type { Checkout } from '../../actors/ports/checkout.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { copyCheckout } from './copy-checkout.ts';
import { readGit } from './read-git.ts';
import { missingFolders, readScopeFile, removeEmptyFolders, writeScopeFile } from './scope-files.ts';
import { survey } from './survey.ts';

export const diskCheckout: Checkout = {
  survey,
  read: readScopeFile,
  write: writeScopeFile,
  missingFolders,
  removeEmptyFolders,
  copy: copyCheckout,
  async editedPaths(root) {
    const status = await readGit(root, ['status', '--porcelain', '-z', '--untracked-files=no', '--no-renames']);
    const entries = status.toString().split('\0').slice(0, -1);
    return entries.map((entry) => entry.slice('XY '.length));
  },
  async writePatch(changes, to) {
    const sides = `${to}.sides`;
    for (const side of ['a', 'b']) mkdirSync(join(sides, side), { recursive: true });
    for (const change of changes) {
      writeScopeFile(join(sides, 'a'), change.path, change.from);
      writeScopeFile(join(sides, 'b'), change.path, change.to);
    }
    // No setting or attribute of the user's may convert the bytes.
    const isolated = { GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1', GIT_CEILING_DIRECTORIES: dirname(sides) };
    await readGit(
      sides,
      ['diff', '--no-index', '--binary', '--no-prefix', '--no-renames', '--output=patch', 'a', 'b'],
      isolated,
    ).catch((error: { code?: unknown }) => {
      // Exit code 1 only says that the two sides differ.
      if (error.code !== 1) throw error;
    });
    diskFiles.writeDurably(to, readFileSync(join(sides, 'patch')));
    rmSync(sides, { recursive: true });
  },
};
