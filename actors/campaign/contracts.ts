import type { Phase } from '../../machines/commander/plan.ts';
import type { Finding } from '../../machines/proving/work.ts';
import type { Expectation, Tally } from '../../machines/round/tally.ts';
import type { Check, Trial } from '../checks/checker.ts';
import type { Contract, FrozenPlan } from './records.ts';
import type { Resources } from './resources.ts';

export function gateCheck({ settings: { project } }: Resources, command = project.gate): Check {
  return { command, timeoutMs: project.limits.gateTimeout * 1000, expect: {}, holdouts: [] };
}

export function fitnessCheck({ plan, holdouts }: FrozenPlan, { id, fitness }: Phase): Check {
  const holdout = Object.hasOwn(holdouts, id) ? holdouts[id] : undefined;
  return {
    command: fitness,
    timeoutMs: plan.limits.fitnessTimeout * 1000,
    expect: {},
    holdouts: holdout ? [holdout] : [],
  };
}

/** The folders of held-out tests that the repository itself has. */
export const heldOutFolders = ({ holdouts }: FrozenPlan): string[] => [
  ...new Set(Object.values(holdouts).flatMap(({ path, overlay }) => (overlay === null ? [path] : []))),
];

/** A later run must count its tests as the baseline did, and count no fewer. */
export const expectationFrom = (baseline: Tally | null): Expectation =>
  baseline && baseline.format !== 'exit' ? { atLeast: baseline.total, format: baseline.format } : {};

/** The first of checks that run the same tests. */
export function distinctChecks(checks: Check[]): Check[] {
  const byTests = new Map<string, Check>();
  for (const check of checks) {
    const tests = JSON.stringify([check.command, check.holdouts]);
    if (!byTests.has(tests)) byTests.set(tests, check);
  }
  return [...byTests.values()];
}

export const wholeGate = ({ fitness, gate }: Contract): Check[] =>
  distinctChecks([fitness, ...gate]).map((check) => ({ ...check, ownBuild: true }));

export const reproducerCheck = ({ settings }: Resources, command: string): Check => ({
  command,
  timeoutMs: settings.project.limits.fitnessTimeout * 1000,
  expect: {},
  holdouts: [],
  isReproducer: true,
  ownBuild: true,
});

/** The reproducers that a candidate has to pass: those still owed, and those that must not come back. */
export const reproducerChecks = (resources: Resources, findings: Finding[]): Check[] =>
  findings
    .filter(({ reproduced, state }) => reproduced && state !== 'rebutted')
    .map(({ id }) => reproducerCheck(resources, resources.records.get('finding', id).reproducer ?? ''));

export const trialOf = (
  { input, without }: Pick<Contract, 'input' | 'without'>,
  key: string,
  tree: string,
  checks: Check[],
): Trial => ({ key, tree, input, without, checks });
