import { familyOf, likelyByproducts, shapeOf, shapesOf } from '../../machines/round/byproducts.ts';
import { type FileChange, linesOf } from '../../machines/round/change.ts';
import { isDependencyList, lockedBy } from '../../machines/round/lockfiles.ts';
import type { Vault } from '../ports/vault.ts';
import type { Contract } from '../records/records.ts';
import type { Score } from '../round/contest.ts';

const MOST_RELATIVES = 200;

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
  const hasManifest = changes.some(({ path }) => isDependencyList(path));
  const whole = await score(tree, changes.length > 1 || hasManifest ? added : undefined, false);
  const known = scope.written ?? [];
  const stale = await staleLockfile(
    vault,
    tree,
    changes,
    whole.written?.filter((path) => !added.includes(path) && !known.includes(shapeOf(path))),
  );
  if (stale && whole.status === 'GREEN')
    return {
      status: 'INCOMPLETE',
      tally: null,
      reason: `The tests rewrite ${stale}, so it does not match its manifest. Update it too.`,
    };

  let suspects = likelyByproducts(changes, [...known, ...shapesOf(whole.written ?? [])]);
  while (suspects.length > 0 && suspects.length < changes.length) {
    const candidate = await without(vault, input, tree, suspects);
    const relatives = await committedRelatives(vault, input, changes, suspects);
    const run = await score(candidate, relatives, likelyByproducts(suspects, known).length < suspects.length);
    if (run.status !== 'GREEN') break;
    // Where the tests also write such files that the project commits, a new one belongs with those.
    const committed = new Set(
      run.written?.filter((path) => relatives.includes(path) && !known.includes(shapeOf(path))).map(familyOf),
    );
    const confirmed = likelyByproducts(suspects, [...known, ...shapesOf(run.written ?? [])]).filter(
      ({ path }) => !committed.has(familyOf(path)),
    );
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

async function staleLockfile(
  vault: Vault,
  tree: string,
  changes: FileChange[],
  written: string[] = [],
): Promise<string | undefined> {
  for (const lockfile of written.filter((path) => changes.some((manifest) => lockedBy(path, manifest.path))))
    if (await vault.modeOf(tree, lockfile)) return lockfile;
  return undefined;
}

async function committedRelatives(
  vault: Vault,
  input: string,
  changes: FileChange[],
  suspects: FileChange[],
): Promise<string[]> {
  const families = new Set(suspects.filter(({ kind }) => kind === 'added').map(({ path }) => familyOf(path)));
  const changed = new Set(changes.map(({ path }) => path));
  return (await vault.list(input))
    .filter((path) => families.has(familyOf(path)) && !changed.has(path))
    .slice(0, MOST_RELATIVES);
}

async function without(vault: Vault, input: string, tree: string, changes: FileChange[]): Promise<string> {
  const paths = changes.map(({ path }) => path);
  const removals = changes.filter(({ kind }) => kind === 'added').map(({ path }) => [path, null]);
  const originals = (await vault.readFiles(input, paths)).map(({ path, ...file }) => [path, file]);
  return vault.amend(tree, Object.fromEntries([...removals, ...originals]));
}
