import { constants, existsSync } from 'node:fs';
import { cp, lstat, mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { CopiedTree } from '../../actors/ports/checkout.ts';
import { isWithin } from '../../machines/paths.ts';
import { sandboxProblem } from '../sandbox/availability.ts';
import { readGit } from './read-git.ts';

export async function copyCheckout(root: string, to: string, without: string): Promise<CopiedTree> {
  await rm(to, { recursive: true, force: true });
  // Without a repository of its own, a command that asks Git for the top folder could find the user's.
  await readGit(root, ['clone', '--quiet', '--shared', '--no-checkout', '--template=', '--', root, to]);
  await readGit(to, ['read-tree', 'HEAD']);
  await copyEntries(root, to, [without, join(root, '.git')]);
  return { cwd: to, launcher: (await sandboxProblem()) ? [] : mountOver(root, to, without) };
}

/** Editable installs and build caches hold the checkout's absolute path, and would lead from a plain copy back to it. */
function mountOver(root: string, copy: string, without: string): string[] {
  const objects = join(root, '.git', 'objects');
  const mounts = [
    ['--dev-bind', '/', '/'],
    ['--bind', copy, root],
    // A folder above the checkout needs no mount, and one would cover the copy with the original.
    isWithin(without, root) ? ['--bind', without, without] : [],
    existsSync(objects) ? ['--ro-bind', objects, objects] : [],
  ];
  return ['bwrap', ...mounts.flat(), '--chdir', root, '--'];
}

async function copyEntries(from: string, to: string, without: string[]): Promise<void> {
  await mkdir(to, { recursive: true });
  for (const name of await readdir(from)) {
    const [source, target] = [join(from, name), join(to, name)];
    if (without.includes(source)) continue;
    // `cp` refuses a folder that holds its target, even when a filter leaves the target out.
    if (without.some((path) => isWithin(path, source))) await copyEntries(source, target, without);
    else await cp(source, target, COPY_OPTIONS);
  }
}

const COPY_OPTIONS = {
  recursive: true,
  verbatimSymlinks: true,
  // Build tools would otherwise take every output for stale.
  preserveTimestamps: true,
  mode: constants.COPYFILE_FICLONE,
  filter: isCopyable,
};

async function isCopyable(path: string): Promise<boolean> {
  const stats = await lstat(path);
  return stats.isFile() || stats.isDirectory() || stats.isSymbolicLink();
}
