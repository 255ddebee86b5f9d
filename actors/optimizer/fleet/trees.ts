import { isExecutable, type ScopeState } from '../../../machines/optimizer/source.ts';
import type { Vault } from '../../ports/vault.ts';
import type { Ledger } from '../ledger.ts';
import { retain } from '../retention.ts';

const [LINK, EXECUTABLE] = ['120000', '100755'];

/** HEAD with the user's uncommitted edits and the scope files as they are on disk. */
export async function importCheckout(vault: Vault, { frozen, run }: Ledger): Promise<string> {
  const { root, surroundings, config } = frozen;
  const { tree } = await vault.importCommit(surroundings.head);
  const files = [...(await run.checkout.editedPaths(root)), ...config.scope_files].map((path) => {
    const file = run.checkout.read(root, path);
    return [path, file && { bytes: file.bytes, executable: isExecutable(file.mode) }];
  });
  return vault.amend(tree, Object.fromEntries(files));
}

export async function linkAmong(vault: Vault, tree: string, paths: string[]): Promise<string | undefined> {
  const modes = await Promise.all(paths.map((path) => vault.modeOf(tree, path)));
  return paths[modes.indexOf(LINK)];
}

/** Retains a candidate's scope files, with the permissions that the user's own have. */
export function retainCandidate(vault: Vault, ledger: Ledger, tree: string, before: ScopeState): Promise<ScopeState> {
  const states = ledger.frozen.config.scope_files.map(async (path, index) => {
    const bytes = await vault.read(tree, path);
    const mode = withExecutable(before[index]?.mode ?? 0o644, (await vault.modeOf(tree, path)) === EXECUTABLE);
    return retain(ledger, bytes ? { bytes, mode } : null);
  });
  return Promise.all(states);
}

function withExecutable(mode: number, executable: boolean): number {
  if (isExecutable(mode) === executable) return mode;
  // Whoever may read the file may run it.
  return executable ? mode | ((mode & 0o444) >> 2) : mode & ~0o111;
}
