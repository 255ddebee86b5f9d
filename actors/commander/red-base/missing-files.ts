import type { Lack } from '../../../machines/commander/soundness/lacks.ts';
import { folderOf, foldersAbove, lastPartOf, nearestPath } from '../../../machines/commander/soundness/nearest-path.ts';
import { isWithin } from '../../../machines/paths.ts';
import { matchPaths, normalizePath } from '../../../machines/round/path-patterns.ts';
import { isSource } from '../../../machines/round/references.ts';
import { isTestFile } from '../../../machines/round/test-conventions.ts';
import type { Situation } from './situation.ts';

export const INSTALLED = /(^|\/)(node_modules|\.?venv|site-packages)\//;
const OUTPUT = /(^|\/)(dist|build|out|target|lib|bin|obj|gen|generated)\//;
/** Perhaps left by an earlier run, and for the code to write. */
const WRITTEN = /(?<![a-z])(?:out(?:put)?|te?mp|actual|results?|generated|logs?)(?![a-z])/i;
const INSTALLS = /^\s*$|\b(?:ci|install|sync|venv)\b/;
const RUNNER = /\b(?:jest|vitest|mocha|ava|tap|playwright test)\b([^;&|\n<>]*)|--test\b([^;&|\n<>]*)/g;

const stemOf = (path: string): string => lastPartOf(path).replace(/\.\w+$/, '');

/** A file that the command, or a script of its, tried to run. */
export async function missingFile(at: Situation, { name }: Pick<Lack, 'name'>): Promise<string | undefined> {
  const places = at.placesOf(name.replace(/\/\.\.\.$/, ''));
  const isNamed = at.isNamed(name);
  // A test may well try a file that is not there.
  if (name.startsWith('/') || (!isNamed && !(isTestFile(name) && /\.(?:\w?sh|py|[cm]?[jt]s|c|cpp)$/.test(name))))
    return undefined;
  if (INSTALLED.test(name))
    return at.plan.setup
      ? undefined
      : `runs ${name}, which is not in a clean copy. Give the plan a "setup" (--setup) that installs it.`;
  const uncommitted = await at.uncommitted();
  const path = places.find((place) => uncommitted.some((file) => isWithin(file, place))) ?? places[0] ?? name;
  if (places.some(at.isListed) || places.some((place) => mayFill(at, place))) return undefined;
  if (!places.some(at.mayWrite)) {
    const isSlip = nearestPath(path, at.files)?.isSlip;
    const mayBeMade = at.hasSteps && !isTestFile(path) && !isSlip && !uncommitted.includes(path);
    return mayBeMade || (await mayBeBuilt(at, path, isNamed)) ? undefined : `needs ${await absence(at, path)}`;
  }
  // Units may write it, but must not get to write the user's own check because its name slipped.
  const isAmongCode = at.bases.some((base) => !at.folders.includes(base) && isWithin(path, base));
  const isSlip = !isAmongCode && nearestPath(path, at.files)?.isSlip && !at.isMentioned(stemOf(path));
  return isNamed && (isSlip || uncommitted.includes(path)) ? `needs ${await absence(at, path)}` : undefined;
}

/** A folder or a glob that a phase is to put files in. */
function mayFill(at: Situation, path: string): boolean {
  if (path.includes('*')) return at.bases.some(matchPaths([path])) || at.isListed(path.replace(/\*+/g, 'new'));
  return !/\.\w+$/.test(path) && at.bases.some((base) => isWithin(base, path));
}

/** Some runners pass over a test file that is not there, and run the others. */
export async function skippedTestFile(at: Situation, ranNoTest: boolean): Promise<string | undefined> {
  const given = [...at.text.matchAll(RUNNER)].flatMap(([, some, others]) => (some ?? others ?? '').split(/[\s'"]+/));
  const names = given.filter(
    (word, index) =>
      /^[\w./-]+$/.test(word) &&
      isSource(word) &&
      isTestFile(word) &&
      !/^-.*(?:ignore|exclude|out)/i.test(given[index - 1] ?? '') &&
      // For most of them it is a part of a path.
      !at.files.some((file) => at.placesOf(word).some((place) => file.includes(place))),
  );
  for (const name of names) {
    const [path = name] = at.placesOf(name);
    const isSure = ranNoTest || nearestPath(path, at.files)?.isSlip || (await at.uncommitted()).includes(path);
    const cause = isSure && (await missingFile(at, { name }));
    if (cause) return cause;
  }
  return undefined;
}

/** Test data that the user has and a clean copy lacks. The tests that read it fail by name, as if the code were wrong. */
export async function uncommittedFixture(at: Situation, output: string): Promise<string | undefined> {
  const lines = output.split('\n').filter((line) => /no such file/i.test(line));
  if (lines.length === 0) return undefined;
  const fixtures = (await at.uncommitted()).filter(
    (file) => isTestFile(file) && !WRITTEN.test(file) && !at.mayWrite(file),
  );
  for (const line of lines) {
    const names = line.split(/[\s'"`:,]+/).filter((word) => word.includes('/'));
    const path = fixtures.find((file) => names.some((name) => `/${file}`.endsWith(`/${normalizePath(name)}`)));
    if (path) return `needs ${await absence(at, path)}\n${line.trim().slice(0, 600)}`;
  }
  return undefined;
}

/** Whether `setup` or the command may come to make this from what units write. */
export async function mayBeBuilt(at: Situation, path: string, isNamed: boolean): Promise<boolean> {
  const runsScript = !isNamed && !/\b(?:node|jest|vitest|mocha|pytest|unittest)\b/.test(at.text);
  if (!at.plan.setup && !at.hasSteps && !runsScript && !/\b(?:npm|pnpm|yarn) .*build/.test(at.text)) return false;
  const hasSource = [...at.files, ...at.bases].some((file) => stemOf(file) === stemOf(path));
  if (isTestFile(path) && !hasSource && !at.hasHarness) return false;
  if ((await at.ignoredAmong([path])).length > 0) return true;
  // A generator may write beside committed files.
  const mayGenerate = at.hasSteps || at.plan.setup?.split(/[;&\n]/).some((step) => !INSTALLS.test(step));
  if (mayGenerate && !isNamed && !isTestFile(path) && !(await at.uncommitted()).includes(path)) return true;
  return !at.isFolder(folderOf(path)) && (!isNamed || OUTPUT.test(path));
}

/** Names a path, says why a clean copy lacks it, and gives the fix. */
export async function absence(at: Situation, path: string): Promise<string> {
  if ((await at.uncommitted()).some((file) => isWithin(file, path)))
    return `${path}, which is in your checkout but untracked or not committed. A campaign starts from HEAD, so commit it first.`;
  const ignored = (await at.ignored()).find((entry) => isWithin(`${path}/`, entry));
  if (ignored || (await at.ignoredAmong([path])).length > 0)
    return `${path}, which ${ignored ? 'is ignored by Git in your checkout' : 'Git ignores'}, so a clean copy lacks it. Commit it with "git add -f", list it under "include", or build it in "setup".`;
  const known = /\.\w+$/.test(path) ? at.files : new Set([...at.files, ...at.files.flatMap(foldersAbove)]);
  const nearest = nearestPath(path, known)?.path;
  const key = isTestFile(path)
    ? '"harness", for a fleet to write it'
    : '"owns" by its exact name, for units to write it';
  return `${path}, which is not found in the repository.${nearest ? ` The nearest committed path is ${nearest}.` : ''} Correct the name, or list it in ${key}.`;
}
