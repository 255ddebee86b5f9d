import { shapeOf } from './byproducts.ts';
import type { FileChange } from './change.ts';
import { readCommands } from './command-files.ts';
import { crateOf } from './crates.ts';
import { mayHoldInlineTests } from './kept-tests/inline/languages.ts';
import { reviewInlineTests } from './kept-tests/inline/review.ts';
import { onlyAdds } from './kept-tests/only-adds.ts';
import { isDependencyList, isLockfile, lockedBy } from './lockfiles.ts';
import { compareManifests, isManifest, type ManifestTexts } from './manifest.ts';
import { matchPaths, normalizePath } from './path-patterns.ts';
import { isSource } from './references.ts';
import { isTestFile, RUNNER_CONFIGURATION, TEST_FILES } from './test-conventions.ts';

export interface Scope {
  owns: string[];
  protects: string[];
  /** The plan's test commands, whose named files are protected. */
  commands: string[];
  /** Harness files and held-out folders: protected whatever `owns` says. */
  frozen: string[];
  /** Only for prompts: files that `owns` matches, and that are protected for running the tests. */
  guarded?: string[];
  /** The shapes of the paths that the tests write on the input. */
  written?: string[];
}

export interface ScopeReview {
  /** Why the candidate fails, in one line. */
  violation: string | null;
  /** Paths to take out of the candidate. */
  dropped: string[];
}

export interface ScopeRules {
  /** Whether a change to this path can be kept or can fail the candidate. */
  concerns(path: string): boolean;
  owns(path: string): boolean;
  /** Whether a unit may change what this file has. */
  isFree(path: string): boolean;
  /** Whether a path is protected although a reader of `owns` would take it for free, and it is no test. */
  isGuarded(path: string): boolean;
  /** A file of tests, to which a unit may only add. */
  isProtectedTest(path: string): boolean;
  /** Source code that may have tests in it, or a new file to which they may move. Naming it in `owns` does not free them. */
  guardsInlineTests(change: FileChange): boolean;
  /** Written by the tests or by a package manager. */
  isByproduct(path: string): boolean;
  /** Whether `review` needs a file's text from before and after. */
  readsText(change: FileChange): boolean;
  /** `texts` also has the `Cargo.toml` of each changed Rust file. */
  review(changes: FileChange[], texts: Record<string, ManifestTexts>): ScopeReview;
}

type Protection = 'file' | 'test' | 'manifest' | 'none';
type Ruling = 'keep' | 'drop' | { violation: string };

const NAMED_VIOLATIONS = 5;
const SNAPSHOT_FOLDER = /^([^*?{!]*\/)?(__snapshots__|snapshots)$/;
/** A compiled program that checks the code need not be named as runners name tests. */
const MAY_CHECK = /test|check(?!sum)|spec(?![a-z])|verif|assert|bench|harness|smoke|fuzz|^t\.\w+$/i;
const INSTALLED_OR_CACHED = /(^|\/)(node_modules|__pycache__|\.(pytest|mypy|ruff)_cache|\.hypothesis|\.nyc_output)\//;

export function createScopeRules(scope: Scope): ScopeRules {
  const commands = readCommands(scope.commands);
  const isFrozen = matchPaths(scope.frozen);
  const isListed = matchPaths(scope.protects);
  const isConfiguration = matchPaths([...RUNNER_CONFIGURATION, ...commands.buildFiles]);
  const isTest = matchPaths([...TEST_FILES, ...commands.testGlobs]);
  const matchesOwns = matchPaths(scope.owns);
  const ownsByName = matchPaths(scope.owns.filter((pattern) => INSTALLED_OR_CACHED.test(`${pattern}/`)));
  const ownedLiterally = new Set(scope.owns.map(normalizePath));
  const isOwnedSnapshot = matchPaths([...ownedLiterally].filter((path) => SNAPSHOT_FOLDER.test(path)));
  const listedLiterally = new Set(scope.protects.map(normalizePath));

  const isInstalled = (path: string) => INSTALLED_OR_CACHED.test(path) && !ownsByName(path);
  const owns = (path: string) => matchesOwns(path) && !isInstalled(path);

  /** A manifest in a folder where no test command runs. */
  const isOwnPackage = (path: string) => path.includes('/') && !commands.paths.has(normalizePath(`${path}/..`));

  /** Code that is only compiled is the work itself. */
  const isWork = (path: string) =>
    commands.compiled.has(path) && owns(path) && !isTest(path) && !MAY_CHECK.test(path.replace(/^.*\//, ''));

  function protectionOf(path: string): Protection {
    if (isFrozen(path) || listedLiterally.has(path)) return 'file';
    if (ownedLiterally.has(path)) return 'none';
    if (isListed(path)) return 'file';
    if (isOwnedSnapshot(path)) return 'none';
    if (commands.paths.has(path) && !isWork(path)) return isTest(path) && !isConfiguration(path) ? 'test' : 'file';
    if (isInstalled(path)) return 'none';
    if (isConfiguration(path)) return 'file';
    if (isTest(path)) return 'test';
    return isManifest(path) ? 'manifest' : 'none';
  }

  const written = new Set(scope.written);
  const isWritten = (path: string) => written.has(shapeOf(path));
  const guardsInlineTests = ({ path, kind }: FileChange) =>
    mayHoldInlineTests(path) && (kind === 'added' || !isTest(path));

  /** A lockfile shares the fate of its manifest, unless the plan protects it. */
  function ruleOnLockfile({ path, kind }: FileChange, rulings: Map<FileChange, Ruling>): Ruling | undefined {
    if (!isLockfile(path) || isFrozen(path) || isListed(path) || isTest(path) || isInstalled(path)) return undefined;
    const manifests = [...rulings].filter(([manifest]) => lockedBy(path, manifest.path));
    if (manifests.length === 0) return undefined;
    // A project that commits no lockfile does not gain one, but Go cannot build without it.
    const isWanted = (manifest: FileChange) =>
      kind !== 'added' || manifest.kind === 'added' || owns(path) || path.endsWith('.sum');
    return manifests.some(([manifest, ruling]) => ruling === 'keep' && isWanted(manifest)) ? 'keep' : 'drop';
  }

  function rule(change: FileChange, texts: ManifestTexts | undefined): Ruling {
    const { path, kind } = change;
    const ifOwned = owns(path) ? 'keep' : 'drop';
    const protection = protectionOf(path);
    if (protection === 'none') return ifOwned;
    if (protection === 'manifest' && texts && kind !== 'deleted') {
      const difference = compareManifests(path, texts, kind === 'added' && isOwnPackage(path));
      if (difference === 'same') return ifOwned;
      return difference === 'added' ? 'drop' : difference;
    }
    // A candidate cannot bring the test that a command names, and a new manifest could configure the runner.
    if (kind === 'added')
      return protection === 'test' && !commands.paths.has(path) && !configuresRunner(path, texts) ? ifOwned : 'drop';
    if (isWritten(path) && !isSource(path)) return 'drop';
    if (kind === 'deleted') return { violation: `${path} was deleted` };
    const isAddedTo =
      isTest(path) &&
      !change.opaque &&
      !isDependencyList(path) &&
      texts &&
      onlyAdds(path, texts.before ?? '', texts.after ?? '');
    if (isAddedTo) return protection === 'test' ? ifOwned : 'drop';
    return change.opaque || change.removedCount > 0 ? { violation: `${path} was changed` } : 'drop';
  }

  return {
    owns,
    isFree: (path) => owns(path) && ['none', 'manifest'].includes(protectionOf(path)),
    isGuarded: (path) =>
      owns(path) && !isTest(path) && !isListed(path) && !isFrozen(path) && protectionOf(path) === 'file',
    concerns: (path) => owns(path) || protectionOf(path) !== 'none' || (isLockfile(path) && !isInstalled(path)),
    isProtectedTest: (path) => protectionOf(path) === 'test',
    guardsInlineTests,
    isByproduct: (path) => isInstalled(path) || (isWritten(path) && !isLockfile(path)),
    readsText: (change) =>
      isManifest(change.path) || guardsInlineTests(change) || (change.kind !== 'added' && isTest(change.path)),
    review(changes, texts) {
      const rulings = new Map(changes.map((change) => [change, rule(change, texts[change.path])]));
      const violations: string[] = [];
      const dropped: string[] = [];
      for (const [change, ownRuling] of rulings) {
        const ruling = ruleOnLockfile(change, rulings) ?? ownRuling;
        if (ruling === 'drop') dropped.push(change.path);
        else if (ruling !== 'keep') violations.push(ruling.violation);
      }
      const sources = changes.filter((change) => rulings.get(change) === 'keep' && guardsInlineTests(change));
      const inline = reviewInlineTests(
        sources.map(({ path }) => ({
          path,
          isTestFile: isTestFile(path),
          crate: crateOf(path, texts),
          ...texts[path],
        })),
      );
      return { violation: describeViolations([...violations, ...inline.violations]), dropped };
    },
  };
}

const configuresRunner = (path: string, texts: ManifestTexts | undefined): boolean =>
  texts !== undefined && compareManifests(path, texts, true) !== 'same';

function describeViolations(violations: string[]): string | null {
  if (violations.length === 0) return null;
  const more = violations.length > NAMED_VIOLATIONS ? `; and ${violations.length - NAMED_VIOLATIONS} more` : '';
  return `Tests and what runs them are protected, but ${violations.slice(0, NAMED_VIOLATIONS).join('; ')}${more}.`;
}
