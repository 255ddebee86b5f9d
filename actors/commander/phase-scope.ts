import { commandFromTop, globsFromTop } from '../../machines/commander/folder.ts';
import type { Phase } from '../../machines/commander/plan.ts';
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

/** What the `open` phases may change in a tree, under the tests of all `begun` ones. */
export async function scopeOf(
  vault: Vault,
  { plan, holdouts }: FrozenPlan,
  tree: string,
  open: Phase[],
  begun: Phase[],
): Promise<PhaseScope> {
  const { gate, finalGate, setup } = plan;
  const [files, manifest] = await Promise.all([
    vault.list(tree),
    vault.read(tree, normalizePath(`${plan.folder ?? ''}/package.json`)),
  ]);
  const commandsOf = (phases: Phase[]): string[] => {
    const tests = [
      ...new Set([gate, finalGate, ...phases.map(({ fitness }) => fitness)].flatMap((command) => command ?? [])),
    ];
    return [...tests, ...(setup ? [setup] : []), ...programsBehindScripts(tests, scriptsIn(manifest))].map((command) =>
      commandFromTop(plan, command),
    );
  };
  const globsOf = (phases: Phase[], key: 'owns' | 'protects' | 'harness'): string[] => [
    ...new Set(phases.flatMap((phase) => globsFromTop(plan, phase[key]))),
  ];
  const owns = globsOf(open, 'owns');
  // In the final pass, a file that one phase protects and another owns can still be repaired.
  const protects = globsOf(open, 'protects').filter((glob) => open.length === 1 || !owns.includes(glob));
  const frozen = [
    ...new Set([...globsOf(begun, 'harness'), ...Object.values(holdouts).flatMap(({ path }) => path || [])]),
  ];
  const scope = { owns, protects, frozen, commands: commandsOf(begun) };
  const guardedBy = (commands: string[]): string[] => files.filter(createScopeRules({ ...scope, commands }).isGuarded);

  // What runs a later phase's tests is protected already, unless the plan names it as something to deliver.
  const guarded = guardedBy(scope.commands);
  const spared = new Set([...guarded, ...globsOf(plan.phases, 'owns').map(normalizePath)]);
  const ofLaterPhases = guardedBy(commandsOf(plan.phases)).filter((path) => !spared.has(path));
  const namedTests = owns.map(normalizePath).filter(isTestFile);
  return {
    scope: { ...scope, protects: [...protects, ...ofLaterPhases], guarded: guarded.slice(0, NAMED_GUARDED_FILES) },
    freesTests: namedTests.some((path) => files.includes(path)),
  };
}
