import { existsSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { isWithin } from '../../../machines/paths.ts';
import { namesIn, smallText, traceAhead } from '../parts/paths.ts';

/**
 * These paths, every worktree of a Git folder among them, and in each worktree whatever is hidden in any other.
 * Git's own records are read at every start, since a worktree can be added at any time.
 */
export function inEveryWorktree(hidden: string[]): string[] {
  const paths = hidden.map((path) => traceAhead(path).path);
  const worktrees = [
    ...new Set([...paths.filter((path) => existsSync(join(path, '.git'))), ...paths.flatMap(worktreesOf)]),
  ];
  // A held-out folder may be a submodule, and a worktree may lie in another, so each one around a path counts.
  const inside = paths.flatMap((path) =>
    worktrees.filter((worktree) => isWithin(path, worktree)).map((worktree) => relative(worktree, path)),
  );
  const copies = worktrees.flatMap((worktree) => inside.map((path) => join(worktree, path)));
  return [...new Set([...paths, ...worktrees, ...copies])];
}

function worktreesOf(gitFolder: string): string[] {
  if (!existsSync(join(gitFolder, 'HEAD'))) return [];
  const linked = namesIn(join(gitFolder, 'worktrees')).flatMap((name) => {
    const record = join(gitFolder, 'worktrees', name);
    const gitFile = smallText(join(record, 'gitdir'))?.replace(/\r?\n$/, '');
    return gitFile ? [dirname(resolve(record, gitFile))] : [];
  });
  // A submodule's Git folder is kept apart from its files, and names them.
  const named = /^\s*worktree\s*=\s*"?(.+?)"?\s*$/m.exec(smallText(join(gitFolder, 'config')) ?? '')?.[1];
  const main = named ?? (basename(gitFolder) === '.git' ? '..' : undefined);
  return [...(main ? [resolve(gitFolder, main)] : []), ...linked].map((path) => traceAhead(path).path);
}
