import { foldersAbove, lastPartOf } from '../../../machines/commander/soundness/nearest-path.ts';
import type { TrialResult } from '../../ports/worker.ts';
import type { Situation } from './situation.ts';

const BUILDS = /\b(?:make|build|compile|tsc)\b(?!\/)/;

/** Why tests that see only a committed build would never see what units write. */
export async function whyBuildIsStale(
  at: Situation,
  { status, undone = [] }: TrialResult,
): Promise<string | undefined> {
  // Units can commit a build that they own, and a command may build for itself.
  if (status === 'GREEN' || undone.length === 0 || undone.some(at.mayWrite) || at.hasSteps) return undefined;
  const tests = `${at.text}\n${await at.testsText()}`;
  if (BUILDS.test(tests)) return undefined;
  const built = undone.find((path) => [path, ...foldersAbove(path)].some(namedIn(tests)));
  if (!built) return undefined;
  // Tests often name modules with no ending or folder, so any word for an owned path is doubt enough.
  const reachesOwned = namedIn(`${tests}\n${await at.readAll(undone)}`);
  if (at.bases.some((base) => base === '' || [base, ...foldersAbove(base)].some(reachesOwned))) return undefined;
  const place = foldersAbove(built)[0] ?? built;
  return (
    `tests ${built}, which "setup" builds but which is committed. Changes of "setup" to committed files are undone, so no test would see what units write. ` +
    `Add ${place} to "owns", for units to build and commit it. Or stop tracking it: "git rm -r --cached ${place}", ignore it, and commit that.`
  );
}

function namedIn(text: string): (path: string) => boolean {
  const words = new Set(text.split(/[^\w-]+/));
  return (path) => words.has(lastPartOf(path).replace(/(?<=.)\.\w+$/, ''));
}
