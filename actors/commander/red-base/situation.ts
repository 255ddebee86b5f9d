import { globsFromTop } from '../../../machines/commander/folder.ts';
import type { Phase } from '../../../machines/commander/plan.ts';
import { fixedPartOf } from '../../../machines/commander/soundness/awaited-files.ts';
import { inclusionsOf, mayCreate } from '../../../machines/commander/soundness/owned-paths.ts';
import { scriptsCalledBy } from '../../../machines/round/package-scripts.ts';
import { matchPaths, normalizePath } from '../../../machines/round/path-patterns.ts';
import { isSource } from '../../../machines/round/references.ts';
import { isTestFile } from '../../../machines/round/test-conventions.ts';
import type { Survey } from './survey.ts';

const CHANGE_OF_FOLDER = /(?:^|[\s;&|(])(?:cd|-C|--prefix|--dir|--cwd)[ =]+['"]?([^\s;&|()'"]+)/g;
const WRITES_TESTS =
  /\b(?:add|adds|adding|write|writes|create|creates|bring|brings|new|with)\s+(?:[\w-]+\s+){0,3}tests?\b|\b(?:and|then) (?:unit[ -])?test\b|\btest (?:it|them)\b/i;
const MOST_READ = 100;

export type Situation = ReturnType<typeof situationOf>;

/** One command, and what the phases that come before its first green run can do about it. The last is its own. */
export function situationOf(survey: Survey, command: string, phases: Phase[], awaitsHarness = true) {
  const { plan, files, scripts, rulesOf } = survey;
  const text = [command, ...scriptsCalledBy([command], scripts)].join('\n');
  const words = text.split(/[\s;&|()<>'"`]+/).filter(Boolean);
  const top = normalizePath(plan.folder ?? '');
  const isFolder = (path: string): boolean => path === '' || files.some((file) => file.startsWith(`${path}/`));
  const targets = [...text.matchAll(CHANGE_OF_FOLDER)].map(([, to]) => normalizePath(`${top}/${to}`));
  // The likeliest place for it to be running comes first.
  const folders = [...targets.filter(isFolder).toReversed(), top, ...targets];
  const known = new Set(files);
  const globsOf = (key: 'owns' | 'harness') => phases.flatMap((phase) => inclusionsOf(globsFromTop(plan, phase[key])));
  const harness = awaitsHarness ? globsOf('harness') : [];
  const isHarness = matchPaths(harness);
  const objectives = phases.map(({ objective }) => objective).join('\n');
  /** Runners print a path from their own folder, or whole, which is then shown from the top. */
  function placesOf(path: string): string[] {
    const whole = normalizePath(path);
    const mayStartIn = (folder: string): boolean => !whole.startsWith(`${folder}/`) || isFolder(`${folder}/${folder}`);
    return [...new Set([...folders.filter(mayStartIn), ''].map((folder) => normalizePath(`${folder}/${path}`)))];
  }
  const steps = text.split(/&&|[;\n]/).filter((step) => !/^\s*(?:$|(?:cd|export|set|npm|pnpm|yarn)\s)/.test(step));

  return {
    ...survey,
    phases,
    /** The command, and the package scripts that it calls. */
    text,
    words,
    folders,
    placesOf,
    /** An earlier step may make what a later one needs. */
    hasSteps: steps.length > 1,
    /** The fixed parts of all that is owned or written as a harness. */
    bases: [...globsOf('owns'), ...harness].map(fixedPartOf),
    exists: (path: string): boolean => known.has(path),
    isFolder,
    committed: (path: string): string | undefined => placesOf(path).find((place) => known.has(place)),
    isNamed: (path: string): boolean =>
      words.some((word) =>
        placesOf(word.replace(/^[\w-]+=|::.*|\/\.\.\.$/g, '')).some((at) => placesOf(path).includes(at)),
      ),
    isListed: (path: string): boolean =>
      isHarness(path) || globsOf('owns').some((glob) => normalizePath(glob) === path),
    mayWrite: (path: string): boolean =>
      known.has(path)
        ? phases.some((phase) => rulesOf(phase).isFree(path))
        : isHarness(path) || phases.some((phase) => mayCreate(rulesOf(phase), path)),
    isMentioned: (name: string): boolean =>
      objectives
        .toLowerCase()
        .split(/[^\w-]+/)
        .includes(name.toLowerCase()),
    hasHarness: harness.length > 0,
    asksForTests: awaitsHarness && WRITES_TESTS.test(objectives),
    /** The text of the files that the command names, and of the tests that it may find for itself. */
    async testsText(): Promise<string> {
      const named = words.flatMap(placesOf).filter((path) => known.has(path));
      const tests = named.some(isTestFile) ? [] : files.filter((file) => isTestFile(file) && isSource(file));
      return (await Promise.all([...named, ...tests].slice(0, MOST_READ).map(survey.read))).join('\n');
    },
    /** The text of each of these files that is in a folder where the command runs. */
    readAll: async (names: string[]): Promise<string> =>
      (await Promise.all(names.flatMap(placesOf).map((path) => (known.has(path) ? survey.read(path) : '')))).join('\n'),
  };
}
