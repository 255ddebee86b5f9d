import { posix } from 'node:path';
import type { Head } from '../../machines/commander/context.ts';
import { hasUnnamedFailures } from '../../machines/round/held-tests.ts';
import { isTestFile } from '../../machines/round/test-conventions.ts';
import type { TrialResult } from '../ports/worker.ts';
import type { CommanderTools } from './tools.ts';

/** Another way to run a suite at the base. */
export interface Detour {
  tree: string;
  command: string;
}

const printedBy = ({ output, failures = [] }: TrialResult): string =>
  [output.stdout, output.stderr, ...failures].join('\n');

/** A failing test that panics, or does not compile, keeps others from running. This takes it out of their way. */
export async function detourRound(
  { vault, settings }: Pick<CommanderTools, 'vault' | 'settings'>,
  { tree, commit }: Head,
  suite: TrialResult,
  fitness: TrialResult,
): Promise<Detour | undefined> {
  const { command } = suite.check;
  const panicking = (fitness.names?.failed ?? []).flatMap((name) => / > (\w+)$/.exec(name)?.[1] ?? []);
  if (suite.tally?.format === 'go' && /^panic: /m.test(printedBy(fitness)) && panicking.length > 0)
    return { tree, command: `export GOFLAGS="$(go env GOFLAGS)"' -skip=^(${panicking.join('|')})$'\n${command}` };
  if (!hasUnnamedFailures(suite)) return undefined;

  const places = new Set(printedBy(fitness).match(/[\w.-]+(?=:\[?\d)/g));
  const blamed = (await vault.list(tree)).filter((path) => places.has(posix.basename(path)));
  let before = tree;
  if (settings.changesOn && commit === settings.base) {
    before = await vault.graft(tree, (await vault.importCommit(settings.changesOn)).tree, blamed);
    // Workspaces get the submodules of the commit that was imported last.
    await vault.importCommit(settings.base);
  }
  const tests = blamed.filter(isTestFile).map((path) => [path, null] as const);
  const other = before === tree ? await vault.amend(tree, Object.fromEntries(tests)) : before;
  return other === tree ? undefined : { tree: other, command };
}
