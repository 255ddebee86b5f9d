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
  /** What it lacks of the base. The first two are uncommitted. */
  lacks?: 'new tests' | 'new code' | 'failing tests';
}

const printedBy = ({ output, failures = [] }: TrialResult): string =>
  [output.stdout, output.stderr, ...failures].join('\n');

/** A failing test can keep others from running. These are the ways to take it out of their way, the gentlest first. */
export async function detoursOf(tools: Tools, base: Head, suite: TrialResult, fitness: TrialResult): Promise<Detour[]> {
  const { vault } = tools;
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
  const committed = await committedTree(tools, base);
  const ways: [Detour['lacks'], string | undefined][] = [
    ['new tests', committed && (await withTestsOf(vault, committed, tree, blamed))],
    ['new code', committed && (await vault.graft(tree, committed, blamed))],
    ['failing tests', await withTestsOf(vault, await vault.amend(null, {}), tree, blamed)],
    // For a suite that lists its files.
    ['failing tests', named && (await vault.amend(tree, { [named]: emptyTest(named) }))],
  ];
  const seen = new Set([tree]);
  return ways.flatMap(([lacks, other]) =>
    other && !seen.has(other) && seen.add(other) ? { tree: other, command, lacks } : [],
  );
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
const emptyTest = (path: string) => ({
  bytes: Buffer.from(isC(path) ? 'int main(void) { return 0; }\n' : ''),
  executable: true,
});

/** What the user's uncommitted work was made on, if that is the base. */
async function committedTree({ vault, settings }: Tools, base: Head): Promise<string | undefined> {
  if (!settings.changesOn || base.commit !== settings.base) return undefined;
  const { tree } = await vault.importCommit(settings.changesOn);
  // Workspaces get the submodules of the commit that was imported last.
  await vault.importCommit(settings.base);
  return tree;
}

/** `tree`, whose code stays, with the tests in these files as `from` has them, or lacks them. */
async function withTestsOf(vault: Vault, from: string, tree: string, paths: string[]): Promise<string> {
  const textIn = async (it: string, path: string) => Buffer.from((await vault.read(it, path)) ?? []).toString();
  const sources = paths
    .filter((path) => !isTestFile(path))
    .map(async (path) => ({ path, before: await textIn(from, path), after: await textIn(tree, path) }));
  const inline = [...reviewInlineTests(await Promise.all(sources)).asTheyStood].map(
    ([path, text]) => [path, { bytes: Buffer.from(text), executable: false }] as const,
  );
  return vault.amend(await vault.graft(tree, from, paths.filter(isTestFile)), Object.fromEntries(inline));
}

/** Cargo runs no test at all while one file of them does not compile. */
export async function uncompiledIn(vault: Vault, tree: string, run: TrialResult): Promise<string[]> {
  const places = [...printedBy(run).matchAll(/^error.*\n *--> ([^:\n]+):\d/gm)].map(([, place]) => `/${place}`);
  const isBlamed = (path: string): boolean => places.some((place) => `/${path}`.endsWith(place));
  return (await vault.list(tree)).filter((path) => /(?:^|\/)tests\/[^/]+$/.test(path) && isBlamed(path));
}
