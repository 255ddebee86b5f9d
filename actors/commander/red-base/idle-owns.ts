import { globsFromTop } from '../../../machines/commander/folder.ts';
import type { Phase } from '../../../machines/commander/plan.ts';
import { awaitedFiles } from '../../../machines/commander/soundness/awaited-files.ts';
import { inclusionsOf, mayCreate, sampleFiles } from '../../../machines/commander/soundness/owned-paths.ts';
import { matchPaths } from '../../../machines/round/path-patterns.ts';
import { isTestFile } from '../../../machines/round/test-conventions.ts';
import type { TrialResult } from '../../ports/worker.ts';
import type { Situation } from './situation.ts';
import type { Survey } from './survey.ts';

const NAMED_FILES = 3;
const SOMETHING_MISSING =
  /no such file|not found|cannot (?:find|open)|could not find|ENOENT|No module|undefined reference|missing|not exist|coverage/i;
const ASKS_FOR_FILES = /\b(?:add|create|write|new|generate|record)s?\b/i;

/** Why no change at all could be kept under a phase's `owns` or `harness`. */
export async function whyNothingIsKept(
  survey: Survey,
  phase: Phase,
  key: 'owns' | 'harness',
): Promise<string | undefined> {
  const { plan, files } = survey;
  const globs = globsFromTop(plan, phase[key]);
  const rules = survey.rulesOf(phase);
  const isMatched = matchPaths(globs);
  if (files.some(key === 'owns' ? rules.isFree : isMatched)) return undefined;
  const samples = sampleFiles(globs, files);
  if (!samples) return undefined;
  const kept = samples.filter((path) => isMatched(path) && (key === 'harness' || mayCreate(rules, path)));
  const ignored = await survey.ignoredAmong(kept);
  if (ignored.length < kept.length) return undefined;
  if (kept.length > 0)
    return 'matches only files that Git ignores, which are never committed. Name the files that they are made from, or stop ignoring them.';
  const included = [...files.filter(matchPaths(inclusionsOf(globs))), ...samples];
  if (!included.some(isMatched))
    return 'matches nothing once its "!" entries are taken out. Add what may change, or narrow those entries.';
  const isListed = matchPaths(globsFromTop(plan, phase.protects));
  return included.filter(isMatched).every(isListed)
    ? 'is wholly covered by "protects", so every change would fail its candidate. Narrow "protects".'
    : onlyProtected(included.filter(isMatched));
}

/** New files may be kept where all that exist are protected, but they cannot mend a failure that asks for none. */
export function whyNewFilesCannotHelp(
  at: Situation,
  phase: Phase,
  { status, tally, output }: TrialResult,
): string | undefined {
  const rules = at.rulesOf(phase);
  const owned = at.files.filter(rules.owns);
  if (phase.refactor || status !== 'RED' || tally?.metric != null || owned.length === 0 || owned.some(rules.isFree))
    return undefined;
  // An earlier phase may put code there.
  if (at.phases.length > 1 && !owned.every(isTestFile)) return undefined;
  const globs = [...inclusionsOf(globsFromTop(at.plan, phase.owns)), ...awaitedFiles(at.plan, phase, at.files)];
  const isFresh = (glob: string): boolean => !owned.some(matchPaths([glob]));
  if (globs.some(isFresh) || ASKS_FOR_FILES.test(phase.objective)) return undefined;
  return SOMETHING_MISSING.test(output.stdout + output.stderr) ? undefined : onlyProtected(owned);
}

const onlyProtected = (paths: string[]): string =>
  `matches only protected files, such as ${paths.slice(0, NAMED_FILES).join(', ')}. Tests, snapshots, their configuration and files that a command names cannot be changed. ` +
  'Add the code that has to change, or list a protected file by its exact name to free it.';
