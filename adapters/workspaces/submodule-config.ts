import type { GitConfig } from '../git/config.ts';
import { submoduleEdits } from '../git/imports.ts';
import type { PrivateStore } from '../git/private-store.ts';
import { splitRecords } from '../git/raw-path.ts';

/** The files of submodules are laid out already, so `git submodule update --init` is left with nothing to do. */
export async function submoduleConfig(vault: PrivateStore, tree: string): Promise<GitConfig> {
  if (submoduleEdits(vault).length === 0) return [];
  const query = ['--blob', `${tree}:.gitmodules`, '--name-only', '--get-regexp', '^submodule\\..*\\.path$'];
  const { stdout } = await vault.attempt(['config', '-z', ...query]);
  return splitRecords(stdout).flatMap(
    (key): GitConfig => [
      [key.replace(/path$/, 'url'), '.'],
      [key.replace(/path$/, 'update'), 'none'],
    ],
  );
}
