import { type FileChange, linesOf } from '../../machines/round/change.ts';
import { createScopeRules, type Scope } from '../../machines/round/scope.ts';
import type { Entry } from '../../machines/round/spec.ts';
import type { Vault } from '../ports/vault.ts';
import { cargoManifestsOf, textsOf } from '../round/texts.ts';

interface Refit {
  tree: string;
  /** The input that it was written on. */
  from: string;
  input: string;
  scope: Scope;
}

/** A frozen candidate as it would be frozen now: its own changes, on this input and within this scope. */
export async function refit(vault: Vault, { tree, from, input, scope }: Refit): Promise<Entry> {
  if (tree === input) return { candidate: tree, lines: 0 };
  const own = await vault.diff(from, tree);
  const moved = new Set(from === input ? [] : (await vault.diff(from, input)).map(({ path }) => path));
  const clash = own.find(({ path }) => moved.has(path));
  if (clash) return { failure: 'VOID', reason: `${clash.path} has changed since it was written.` };

  const rules = createScopeRules(scope);
  const relevant = own.filter(({ path }) => rules.concerns(path));
  const { violation, dropped } = rules.review(relevant, {
    ...(await cargoManifestsOf(vault, relevant, tree)),
    ...(await textsOf(vault, relevant.filter(rules.readsText), from, tree)),
  });
  if (violation) return { failure: 'PROTECTED', reason: violation };
  const kept = relevant.filter(({ path }) => !dropped.includes(path));
  if (kept.length === 0) return { failure: 'NO_OUTPUT', reason: 'It changed nothing that it may change now.' };
  const candidate = from === input && kept.length === own.length ? tree : await withChanges(vault, input, tree, kept);
  return candidate
    ? { candidate, lines: kept.reduce((total, change) => total + linesOf(change), 0) }
    : { failure: 'VOID', reason: 'It changed a link or a submodule, which cannot be carried over.' };
}

async function withChanges(vault: Vault, input: string, source: string, changes: FileChange[]): Promise<string | null> {
  const paths = changes.filter(({ kind }) => kind !== 'deleted').map(({ path }) => path);
  const files = paths.length > 0 ? await vault.readFiles(source, paths) : [];
  if (files.length < paths.length) return null;
  const removals = changes.map(({ path }) => [path, null]);
  return vault.amend(input, Object.fromEntries([...removals, ...files.map(({ path, ...file }) => [path, file])]));
}
