import { posix } from 'node:path';
import type { Head } from '../../machines/commander/context.ts';
import { failuresIn, hasUnnamedFailures } from '../../machines/round/held-tests.ts';
import { reviewInlineTests } from '../../machines/round/kept-tests/inline/review.ts';
import { isTestFile } from '../../machines/round/test-conventions.ts';
import { unquoted } from '../../machines/shell-command.ts';
import type { Vault } from '../ports/vault.ts';
import type { TrialResult } from '../ports/worker.ts';
import type { CommanderTools } from './tools.ts';

type Tools = Pick<CommanderTools, 'vault' | 'settings'>;

/** Another way to run a suite at the base. */
export interface Detour {
  tree: string;
  command: string;
  /** It lacks no committed test, so one that it does not show has never passed. */
  hasOldTests?: boolean;
}

const printedBy = ({ output, failures = [] }: TrialResult): string =>
  [output.stdout, output.stderr, ...failures].join('\n');

/** A failing test can keep others from running. These are the ways to take it out of their way, the gentlest first. */
export async function detoursOf(tools: Tools, base: Head, suite: TrialResult, fitness: TrialResult): Promise<Detour[]> {
  const { vault, settings } = tools;
  const { tree } = base;
  const { command } = suite.check;
  const panicking = (fitness.names?.failed ?? []).flatMap((name) => / > (\w+)$/.exec(name)?.[1] ?? []);
  if (suite.tally?.format === 'go' && /^panic: /m.test(printedBy(fitness)) && panicking.length > 0)
    return [{ tree, command: `export GOFLAGS="$(go env GOFLAGS)"' -skip=^(${panicking.join('|')})$'\n${command}` }];
  // It would stop at its other failures anyway.
  if (!hasUnnamedFailures(suite) && failuresIn(suite) > failuresIn(fitness)) return [];

  const paths = await vault.list(tree);
  const places = new Set(printedBy(fitness).match(/[\w.-]+(?=:\[?\d)/g));
  const named = testNamedBy(fitness.check.command, paths);
  const blamed = paths.filter((path) => path === named || places.has(posix.basename(path)));
  const isUncommitted = settings.changesOn && base.commit === settings.base;
  const committed = isUncommitted ? await asCommitted(tools, tree, blamed) : [];
  const trees = [
    ...committed,
    await vault.amend(tree, Object.fromEntries(blamed.filter(isTestFile).map((path) => [path, null]))),
    // For a suite that lists its files.
    named ? await vault.amend(tree, { [named]: { bytes: Buffer.from(emptyTest(named)), executable: true } }) : tree,
  ];
  const others = [...new Set(trees)].filter((other) => other !== tree);
  return others.map((other) => ({ tree: other, command, hasOldTests: committed.includes(other) }));
}

/** The test file that ends a command, or that its last word is built from. With a variable, it may be a whole suite's driver. */
function testNamedBy(command: string, paths: string[]): string | undefined {
  const word = posix.normalize(unquoted(command.trim().split(/\s+/).at(-1) ?? ''));
  const tests = /(?:^|\s)\w+=/.test(command) ? [] : paths.filter(isTestFile);
  const exact = tests.filter((path) => `/${path}`.endsWith(`/${word}`));
  const built = tests.filter((path) => isC(path) && posix.parse(path).name === posix.basename(word));
  return [exact, built].find(({ length }) => length === 1)?.[0];
}

const isC = (path: string): boolean => /\.(?:c|cc|cpp)$/.test(path);
const emptyTest = (path: string): string => (isC(path) ? 'int main(void) { return 0; }\n' : '');

/** The tree with the tests in these files as they are committed, and then with their code as well. */
async function asCommitted({ vault, settings }: Tools, tree: string, paths: string[]): Promise<string[]> {
  const committed = (await vault.importCommit(settings.changesOn as string)).tree;
  // Workspaces get the submodules of the commit that was imported last.
  await vault.importCommit(settings.base);
  const textOf = async (from: string, path: string) => Buffer.from((await vault.read(from, path)) ?? []).toString();
  const sources = paths
    .filter((path) => !isTestFile(path))
    .map(async (path) => ({ path, before: await textOf(committed, path), after: await textOf(tree, path) }));
  const inline = [...reviewInlineTests(await Promise.all(sources)).asTheyStood].map(
    ([path, text]) => [path, { bytes: Buffer.from(text), executable: false }] as const,
  );
  return [
    await vault.amend(await vault.graft(tree, committed, paths.filter(isTestFile)), Object.fromEntries(inline)),
    await vault.graft(tree, committed, paths),
  ];
}

/** Cargo runs no test at all while one file of them does not compile. */
export async function uncompiledIn(vault: Vault, tree: string, run: TrialResult): Promise<string[]> {
  const places = [...printedBy(run).matchAll(/^error.*\n *--> ([^:\n]+):\d/gm)].map(([, place]) => `/${place}`);
  const isBlamed = (path: string): boolean => places.some((place) => `/${path}`.endsWith(place));
  return (await vault.list(tree)).filter((path) => /(?:^|\/)tests\/[^/]+$/.test(path) && isBlamed(path));
}
