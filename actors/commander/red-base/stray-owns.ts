import { distance } from 'fastest-levenshtein';
import { globsFromTop } from '../../../machines/commander/folder.ts';
import type { Phase } from '../../../machines/commander/plan.ts';
import { fixedPartOf } from '../../../machines/commander/soundness/awaited-files.ts';
import { folderOf, foldersAbove, lastPartOf } from '../../../machines/commander/soundness/nearest-path.ts';
import { inclusionsOf } from '../../../machines/commander/soundness/owned-paths.ts';
import { isWithin } from '../../../machines/paths.ts';
import { normalizePath } from '../../../machines/round/path-patterns.ts';
import type { TrialResult } from '../../ports/worker.ts';
import type { Situation } from './situation.ts';

/** Why an `owns` that matches no file was meant for one that exists. A new path that anything asks for is no slip. */
export async function whyOwnsIsAstray(
  at: Situation,
  phase: Phase,
  { output }: TrialResult,
): Promise<string | undefined> {
  if (at.files.some(at.rulesOf(phase).owns)) return undefined;
  const bases = inclusionsOf(globsFromTop(at.plan, phase.owns)).map(fixedPartOf);
  const earlier = at.phases.slice(0, -1);
  if (bases.some((base) => earlier.some((other) => at.rulesOf(other).owns(base)))) return undefined;
  const known = new Set(at.files.flatMap((file) => [file, ...foldersAbove(file)]));
  const asked = [phase.objective, at.text, output.stdout, output.stderr, await at.testsText()].join('\n');
  const words = new Set(asked.toLowerCase().split(/[^\w-]+/));

  async function causeOf(base: string): Promise<string | undefined> {
    const link = foldersAbove(base).find(at.exists);
    if (link) {
      const real = normalizePath(`${folderOf(link)}/${await at.read(link)}/${base.slice(link.length)}`);
      return known.has(real)
        ? `goes through the link ${link}, and Git keeps no file under a link. Write ${real} instead.`
        : undefined;
    }
    const fresh = [base, ...foldersAbove(base)].findLast((path) => !known.has(path));
    if (
      !fresh ||
      words.has(
        lastPartOf(fresh)
          .replace(/\.\w+$/, '')
          .toLowerCase(),
      )
    )
      return undefined;
    const near = [...known]
      .filter((path) => folderOf(path) === folderOf(fresh) && isSlip(lastPartOf(fresh), lastPartOf(path)))
      .map((path) => path + base.slice(fresh.length))
      .find((path) => at.files.some((file) => isWithin(file, path)));
    return (
      near &&
      `matches no file, and nothing asks for ${base}. The nearest committed path is ${near}. Correct the name, or name the new path in the objective.`
    );
  }
  const causes = await Promise.all(bases.map(causeOf));
  return causes.every(Boolean) ? causes[0] : undefined;
}

/** One wrong letter, or two that changed places. Another number makes the next of a series, as v2 after v1. */
function isSlip(typed: string, real: string): boolean {
  if (typed.replace(/\d/g, '') === real.replace(/\d/g, '')) return false;
  const letters = (name: string): string => [...name].sort().join('');
  return distance(typed, real) <= (letters(typed) === letters(real) ? 2 : 1);
}
