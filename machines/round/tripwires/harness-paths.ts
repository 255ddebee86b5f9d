import { isWithin } from '../../paths.ts';
import { readCommands } from '../command-files.ts';
import { matchPaths, normalizePath } from '../path-patterns.ts';
import type { Scope } from '../scope.ts';
import { isTestFile, RUNNER_CONFIGURATION, TEST_FILES } from '../test-conventions.ts';
import { languageOf } from './languages.ts';

export interface HarnessPaths {
  all: string[];
  /** Those that the command names, or that were written for the phase. */
  named: Set<string>;
}

/** Tests in these may be meant to fail, or are not the project's. */
const FOREIGN = /(?:^|\/)(?:node_modules|vendor|testdata|test[-_]data|_*fixtures?_*)\//;
const DATA = /\.(?:json\w?|ya?ml|toml|xml|html?|md|rst|txt|csv|snap|golden|out|log|svg|png|jpe?g|gif|pdf|gz|zip|bin)$/;

/** Whether a runner may load a file, and through it the candidate, before any test. */
export const isPreloaded = (path: string): boolean => /(?:conftest|__init__|setup\w*|helpers?)\.\w+$/.test(path);

/** Whether a file of the harness may be a test that runs the candidate in its own process. */
export function mayRunCodeItself(path: string, text: string): boolean {
  const { script, inlineTests } = languageOf(path) ?? {};
  return !isPreloaded(path) && (script?.test(text) ?? true) && (isTestFile(path) || (inlineTests?.test(text) ?? true));
}

/** The files of a tree, and of the held-out tests that are laid over it, that may hold tests. */
export function harnessPaths(paths: string[], laidOver: string[], scope: Scope, commands: string[]): HarnessPaths {
  const { paths: words, testGlobs } = readCommands(commands);
  const isConventional = matchPaths([...TEST_FILES, ...RUNNER_CONFIGURATION, ...testGlobs]);
  const frozen = new Set(scope.frozen.map(normalizePath));
  const owned = new Set(scope.owns.map(normalizePath));
  const isNamed = (path: string) => frozen.has(path) || (words.has(path) && (isConventional(path) || !owned.has(path)));
  // A frozen folder is one of held-out tests.
  const isHeldOut = (path: string) => !frozen.has(path) && [...frozen].some((folder) => isWithin(path, folder));

  const mayHoldTests = (path: string) => isNamed(path) || isConventional(path) || languageOf(path)?.inlineTests;
  const all = [...paths.filter((path) => !isHeldOut(path) && mayHoldTests(path)), ...laidOver].filter(
    (path) => !FOREIGN.test(path) && (languageOf(path) || !DATA.test(path)),
  );
  return { all, named: new Set(all.filter(isNamed)) };
}
