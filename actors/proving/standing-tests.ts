import type { FileChange } from '../../machines/round/change.ts';
import { reviewInlineTests } from '../../machines/round/kept-tests/inline/review.ts';
import { isSource, refersTo } from '../../machines/round/references.ts';
import { createScopeRules } from '../../machines/round/scope.ts';
import type { Vault } from '../ports/vault.ts';
import type { Contract } from '../records/records.ts';

/** A candidate with the tests as they stood in its input. Each is the candidate itself if it left them alone. */
export interface StandingTrees {
  /** The tests that it changed are put back. */
  restored: string;
  /** The test files that it added are gone too. */
  bare: string;
  /** Those files, and its other changes. */
  added: string[];
  code: FileChange[];
}

export async function withTestsAsTheyStood(
  vault: Vault,
  { input, scope }: Pick<Contract, 'input' | 'scope'>,
  tree: string,
): Promise<StandingTrees> {
  const rules = createScopeRules(scope);
  const changes = tree === input ? [] : await vault.diff(input, tree);
  const guarded = changes
    .filter(({ path, kind }) => kind === 'modified' && (rules.isProtectedTest(path) || rules.guardsInlineTests(path)))
    .map(({ path }) => path);
  const [before = [], after = []] =
    guarded.length > 0 ? await Promise.all([input, tree].map((each) => vault.readFiles(each, guarded))) : [];
  const restorations = before.flatMap(({ path, bytes: old, executable }) => {
    const bytes = rules.isProtectedTest(path)
      ? old
      : withInlineTestsOf(path, old, after.find((file) => file.path === path)?.bytes);
    return bytes ? [[path, { bytes, executable }] as const] : [];
  });

  const code = changes.filter(({ path }) => !rules.isProtectedTest(path));
  // What only has the name of a test, as src/test-utils.js, is a part of the code.
  const added = changes.filter(
    ({ path, kind }) =>
      kind === 'added' &&
      rules.isProtectedTest(path) &&
      isSource(path) &&
      !code.some((change) => refersTo(change, path)),
  );
  const restored = await vault.amend(tree, Object.fromEntries(restorations));
  return {
    code,
    added: added.map(({ path }) => path),
    restored,
    bare: await vault.amend(restored, Object.fromEntries(added.map(({ path }) => [path, null]))),
  };
}

function withInlineTestsOf(path: string, before?: Uint8Array, after?: Uint8Array): Uint8Array | undefined {
  const [old = '', current = ''] = [before, after].map((bytes) => Buffer.from(bytes ?? []).toString());
  const review = reviewInlineTests(path, old, current);
  return 'asItStood' in review && review.asItStood !== current ? Buffer.from(review.asItStood ?? '') : undefined;
}
