import { commandFromTop, globsFromTop } from '../../machines/commander/folder.ts';
import type { Phase, Plan } from '../../machines/commander/plan.ts';
import { awaitedFiles } from '../../machines/commander/soundness/awaited-files.ts';
import { programsBehindScripts, scriptsIn } from '../../machines/round/package-scripts.ts';
import { normalizePath } from '../../machines/round/path-patterns.ts';
import { createScopeRules, type Scope } from '../../machines/round/scope.ts';
import { isTestFile } from '../../machines/round/test-conventions.ts';
import type { Vault } from '../ports/vault.ts';
import type { FrozenPlan } from '../records/records.ts';

const NAMED_GUARDED_FILES = 30;

export interface PhaseScope {
  scope: Scope;
  /** The user has named a test file in `owns`, so the gate may come to count fewer tests. */
  freesTests: boolean;
}

interface Contents {
  files: string[];
  /** Those of the plan's package.json. */
  scripts: Record<string, unknown>;
}

export async function contentsOf(vault: Vault, { folder = '' }: Plan, tree: string): Promise<Contents> {
  const [files, manifest] = await Promise.all([
    vault.list(tree),
    vault.read(tree, normalizePath(`${folder}/package.json`)),
  ]);
  return { files, scripts: scriptsIn(manifest) };
}

/** What the `open` phases may change in a tree, under the tests of all `begun` ones. */
export async function scopeOf(
  vault: Vault,
  frozen: FrozenPlan,
  tree: string,
  open: Phase[],
  begun: Phase[],
): Promise<PhaseScope> {
  const { plan } = frozen;
  const contents = await contentsOf(vault, plan, tree);
  const { files } = contents;
  const scope = scopeIn(contents, frozen, open, begun);
  const guardedBy = (commands: string[]): string[] => files.filter(createScopeRules({ ...scope, commands }).isGuarded);

  // What runs a later phase's tests is protected already, unless the plan names it as something to deliver.
  const guarded = guardedBy(scope.commands);
  const spared = new Set([...guarded, ...globsOf(plan, plan.phases, 'owns').map(normalizePath)]);
  const ofLaterPhases = guardedBy(commandsOf(plan, plan.phases, contents)).filter((path) => !spared.has(path));
  const namedTests = scope.owns.map(normalizePath).filter(isTestFile);
  return {
    scope: {
      ...scope,
      protects: [...scope.protects, ...ofLaterPhases],
      guarded: guarded.slice(0, NAMED_GUARDED_FILES),
    },
    freesTests: namedTests.some((path) => files.includes(path)),
  };
}

export function scopeIn(
  contents: Contents,
  { plan, holdouts }: Pick<FrozenPlan, 'plan' | 'holdouts'>,
  open: Phase[],
  begun: Phase[],
): Scope {
  const awaited = open.flatMap((phase) => {
    const fitness = [phase.fitness, ...programsBehindScripts([phase.fitness], contents.scripts)].join('\n');
    return awaitedFiles(plan, { ...phase, fitness }, contents.files);
  });
  const owns = [...new Set([...globsOf(plan, open, 'owns'), ...awaited])];
  // In the final pass, a file that one phase protects and another owns can still be repaired.
  const protects = globsOf(plan, open, 'protects').filter((glob) => open.length === 1 || !owns.includes(glob));
  const frozen = [
    ...new Set([...globsOf(plan, begun, 'harness'), ...Object.values(holdouts).flatMap(({ path }) => path || [])]),
  ];
  return { owns, protects, frozen, commands: commandsOf(plan, begun, contents) };
}

function commandsOf(plan: Plan, phases: Phase[], { scripts }: Contents): string[] {
  const { gate, suite, finalGate, setup } = plan;
  const tests = [
    ...new Set([gate, suite, finalGate, ...phases.map(({ fitness }) => fitness)].flatMap((command) => command ?? [])),
  ];
  return [...tests, ...(setup ? [setup] : []), ...programsBehindScripts(tests, scripts)].map((command) =>
    commandFromTop(plan, command),
  );
}

const globsOf = (plan: Plan, phases: Phase[], key: 'owns' | 'protects' | 'harness'): string[] => [
  ...new Set(phases.flatMap((phase) => globsFromTop(plan, phase[key]))),
];
