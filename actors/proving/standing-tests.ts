import { mayHoldInlineTests, reviewInlineTests } from '../../machines/round/kept-tests/inline/review.ts';
import { isSource, refersTo } from '../../machines/round/references.ts';
import { createScopeRules } from '../../machines/round/scope.ts';
import type { Vault } from '../ports/vault.ts';
import type { Contract } from '../records/records.ts';

type Files = Parameters<Vault['amend']>[1];

/** A candidate with the tests as they stood in its input. Each is the candidate itself if it left them alone. */
export interface StandingTrees {
  /** The tests that it changed are put back. */
  restored: string;
  /** The test files that it added are gone too. */
  bare: string;
}

export async function withTestsAsTheyStood(
  vault: Vault,
  { input, scope }: Pick<Contract, 'input' | 'scope'>,
  tree: string,
): Promise<StandingTrees> {
  const rules = createScopeRules(scope);
  const changes = tree === input ? [] : await vault.diff(input, tree);
  const restorations: Files = {};
  async function restore(path: string): Promise<void> {
    const isTest = rules.isProtectedTest(path);
    if (!isTest && !(mayHoldInlineTests(path) && rules.guardsInlineTests(path))) return;
    const before = await vault.read(input, path);
    const bytes = isTest ? before : withInlineTestsOf(path, before, await vault.read(tree, path));
    if (bytes) restorations[path] = { bytes, executable: (await vault.modeOf(tree, path)) === '100755' };
  }
  await Promise.all(changes.filter(({ kind }) => kind === 'modified').map(({ path }) => restore(path)));

  const code = changes.filter(({ path }) => !rules.isProtectedTest(path));
  // What only has the name of a test, as src/test-utils.js, is a part of the code.
  const added = changes.filter(
    ({ path, kind }) =>
      kind === 'added' &&
      rules.isProtectedTest(path) &&
      isSource(path) &&
      !code.some((change) => refersTo(change, path)),
  );
  const restored = await vault.amend(tree, restorations);
  return { restored, bare: await vault.amend(restored, Object.fromEntries(added.map(({ path }) => [path, null]))) };
}

function withInlineTestsOf(path: string, before?: Uint8Array, after?: Uint8Array): Uint8Array | undefined {
  const [old = '', current = ''] = [before, after].map((bytes) => Buffer.from(bytes ?? []).toString());
  const review = reviewInlineTests(path, old, current);
  return 'asItStood' in review && review.asItStood !== current ? Buffer.from(review.asItStood ?? '') : undefined;
}
