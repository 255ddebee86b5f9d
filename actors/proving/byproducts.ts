import { likelyByproducts, shapesOf } from '../../machines/round/byproducts.ts';
import { type FileChange, linesOf } from '../../machines/round/change.ts';
import type { Vault } from '../ports/vault.ts';
import type { Contract } from '../records/records.ts';
import type { Score } from '../round/contest.ts';

/** `isDoubtful` says that the tree lacks a file which a later check may want committed. */
type Scorer = (
  tree: string,
  watched: string[] | undefined,
  isDoubtful: boolean,
) => Promise<Score & { written?: string[] }>;

/**
 * Scores a candidate, less the files that its unit's test runs left in it. One counts as such if the tests write it on
 * the input, or write it again where it is missing, and if the candidate is green without it.
 */
export async function scoreWithoutByproducts(
  vault: Vault,
  { input, scope }: Pick<Contract, 'input' | 'scope'>,
  tree: string,
  score: Scorer,
): Promise<Score> {
  const changes = await vault.diff(input, tree);
  const added = changes.filter(({ kind }) => kind === 'added').map(({ path }) => path);
  const whole = await score(tree, changes.length > 1 ? added : undefined, false);
  const known = scope.written ?? [];
  let suspects = likelyByproducts(changes, [...known, ...shapesOf(whole.written ?? [])]);
  while (suspects.length > 0 && suspects.length < changes.length) {
    const candidate = await without(vault, input, tree, suspects);
    const run = await score(candidate, [], likelyByproducts(suspects, known).length < suspects.length);
    if (run.status !== 'GREEN') break;
    const confirmed = likelyByproducts(suspects, [...known, ...shapesOf(run.written ?? [])]);
    if (confirmed.length === suspects.length) {
      const lines = changes
        .filter((change) => !suspects.includes(change))
        .reduce((sum, change) => sum + linesOf(change), 0);
      return { ...run, trimmed: { candidate, lines, dropped: suspects.map(({ path }) => path) } };
    }
    suspects = confirmed;
  }
  return whole;
}

async function without(vault: Vault, input: string, tree: string, changes: FileChange[]): Promise<string> {
  const originals = changes.map(async ({ path, kind }) => {
    const bytes = kind === 'added' ? undefined : await vault.read(input, path);
    return [path, bytes ? { bytes, executable: (await vault.modeOf(input, path)) === '100755' } : null] as const;
  });
  return vault.amend(tree, Object.fromEntries(await Promise.all(originals)));
}
