import { join } from 'node:path';
import { refuse } from '../../../machines/optimizer/refusal.ts';
import { isExecutable, type ScopeState } from '../../../machines/optimizer/source.ts';
import type { Ledger } from '../ledger.ts';
import { retainScope } from '../retention.ts';
import type { Fleet } from './fleet.ts';

/** HEAD with the user's uncommitted edits and the scope files as they are on disk. */
export async function importCheckout(fleet: Fleet, ledger: Ledger): Promise<string> {
  const { root, surroundings, config } = ledger.frozen;
  const { tree } = await fleet.vault.importCommit(surroundings.head);
  const edited = await ledger.run.checkout.editedPaths(root);
  return overlay(fleet, ledger, tree, root, [...edited, ...config.scope_files]);
}

/**
 * Makes a candidate of exactly the scope files in a workspace, and retains them. So the tree that is measured has the
 * very bytes that a win would put in the checkout, and no other change.
 */
export async function freezeScope(fleet: Fleet, input: string, workspace: string): Promise<string> {
  const ledger = fleet.ledger();
  const scope = retainScope(ledger, workspace);
  const tree = await overlay(fleet, ledger, input, workspace, ledger.frozen.config.scope_files);
  fleet.files.writeDurably(scopePath(fleet, tree), JSON.stringify(scope));
  return tree;
}

/** A candidate's scope files, with the permissions that the user's own have. */
export function scopeOf(fleet: Fleet, tree: string, before: ScopeState): ScopeState {
  const path = scopePath(fleet, tree);
  const scope: ScopeState = JSON.parse(fleet.files.read(path) ?? refuse(`${path} is missing.`));
  return scope.map(
    (file, index) => file && { ...file, mode: withExecutable(before[index]?.mode ?? 0o644, isExecutable(file.mode)) },
  );
}

const scopePath = ({ state }: Fleet, tree: string): string => join(state, 'candidates', `${tree}.json`);

function withExecutable(mode: number, executable: boolean): number {
  if (isExecutable(mode) === executable) return mode;
  // Whoever may read the file may run it.
  return executable ? mode | ((mode & 0o444) >> 2) : mode & ~0o111;
}

function overlay({ vault }: Fleet, { run }: Ledger, tree: string, root: string, paths: string[]): Promise<string> {
  const files = paths.map((path) => {
    const file = run.checkout.read(root, path);
    return [path, file && { bytes: file.bytes, executable: isExecutable(file.mode) }];
  });
  return vault.amend(tree, Object.fromEntries(files));
}
