import type { FileChange } from '../../machines/round/change.ts';
import type { Move } from '../../machines/round/kept-tests/inline/moves.ts';
import { reviewInlineTests } from '../../machines/round/kept-tests/inline/review.ts';
import { withoutLiftedMarks } from '../../machines/round/kept-tests/lifted-marks.ts';
import { isSource, refersTo } from '../../machines/round/references.ts';
import { createScopeRules } from '../../machines/round/scope.ts';
import { isTestFile } from '../../machines/round/test-conventions.ts';
import type { Vault } from '../ports/vault.ts';
import type { Contract } from '../records/records.ts';

/** A candidate with the tests as they stood in its input. Each is the candidate itself if it left them alone. */
export interface StandingTrees {
  /** The tests that it changed are put back. */
  restored: string;
  /** The test files that it added are gone too. */
  bare: string;
  /** The inline tests that are now in another file. */
  moves: Move[];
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
  const sources = changes.filter(rules.guardsInlineTests).map(({ path }) => path);
  const tests = changes
    .filter(({ path, kind }) => kind === 'modified' && rules.isProtectedTest(path))
    .map(({ path }) => path);
  const paths = [...sources, ...tests];
  const [before, after] = await Promise.all([filesIn(vault, input, paths), filesIn(vault, tree, paths)]);
  const { asTheyStood, moves } = reviewInlineTests(
    sources.map((path) => ({
      path,
      isTestFile: isTestFile(path),
      before: textOf(before.get(path)),
      after: textOf(after.get(path)),
    })),
  );
  const restorations = [
    ...[...asTheyStood].map(
      ([path, text]) => [path, { bytes: Buffer.from(text), executable: after.get(path)?.executable ?? false }] as const,
    ),
    ...tests.flatMap((path) => {
      const old = before.get(path);
      if (!old) return [];
      const text = textOf(old) ?? '';
      const lifted = withoutLiftedMarks(path, text, textOf(after.get(path)) ?? text);
      return [[path, lifted === text ? old : { ...old, bytes: Buffer.from(lifted) }] as const];
    }),
  ];

  const code = changes.filter(({ path }) => !rules.isProtectedTest(path));
  // What only has the name of a test, as src/test-utils.js, is a part of the code.
  const added = changes.filter(
    ({ path, kind }) =>
      kind === 'added' &&
      rules.isProtectedTest(path) &&
      isSource(path) &&
      !moves.some(({ to }) => to === path) &&
      !code.some((change) => refersTo(change, path)),
  );
  const restored = await vault.amend(tree, Object.fromEntries(restorations));
  return {
    moves,
    code,
    added: added.map(({ path }) => path),
    restored,
    bare: await vault.amend(restored, Object.fromEntries(added.map(({ path }) => [path, null]))),
  };
}

type StoredFile = Awaited<ReturnType<Vault['readFiles']>>[number];

const filesIn = async (vault: Vault, tree: string, paths: string[]): Promise<Map<string, StoredFile>> =>
  new Map((paths.length > 0 ? await vault.readFiles(tree, paths) : []).map((file) => [file.path, file]));

const textOf = (file: StoredFile | undefined): string | undefined => file && Buffer.from(file.bytes).toString();
