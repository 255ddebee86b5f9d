import type { CampaignEvent } from '../../machines/commander/events.ts';
import { commandFromTop } from '../../machines/commander/folder.ts';
import type { Phase, Plan, Project } from '../../machines/commander/plan.ts';
import { type Finding, isDismissed } from '../../machines/proving/findings.ts';
import type { Place } from '../../machines/round/result.ts';
import type { Check, TreeLayout, Trial, TrialResult } from '../ports/worker.ts';
import { layoutOf } from '../records/packet.ts';
import type { Contract, FrozenPlan, Records } from '../records/records.ts';

/** Runs only what it takes to lay a tree out. */
export const NOTHING: Check = { command: ':', timeoutMs: 60_000, expect: {}, holdouts: [] };

export function gateCheck(project: Project, command = project.gate): Check {
  return {
    command: commandFromTop(project, command),
    timeoutMs: project.limits.gateTimeout * 1000,
    expect: {},
    holdouts: [],
  };
}

export function fitnessCheck({ plan, holdouts }: FrozenPlan, { id, fitness }: Phase): Check {
  const holdout = Object.hasOwn(holdouts, id) ? holdouts[id] : undefined;
  return {
    command: commandFromTop(plan, fitness),
    timeoutMs: plan.limits.fitnessTimeout * 1000,
    expect: {},
    holdouts: holdout ? [holdout] : [],
  };
}

/** What has to turn green after the phase at `index`. */
export function laterChecks(frozen: FrozenPlan, index: number): Check[] {
  const { plan } = frozen;
  const final = plan.finalGate === undefined ? [] : [gateCheck(plan, plan.finalGate)];
  return [...plan.phases.slice(index + 1).map((phase) => fitnessCheck(frozen, phase)), ...final];
}

/** The folders of held-out tests that the repository itself has. */
export const heldOutFolders = ({ holdouts }: FrozenPlan): string[] => [
  ...new Set(Object.values(holdouts).flatMap(({ path, overlay }) => (overlay === null ? [path] : []))),
];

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

export const reproducerCheck = ({ limits }: Plan, command: string): Check => ({
  command,
  timeoutMs: limits.fitnessTimeout * 1000,
  expect: {},
  holdouts: [],
  isReproducer: true,
  ownBuild: true,
});

/** The reproducers that a candidate has to pass: those still owed, and those that must not come back. */
export const reproducerChecks = (records: Records, plan: Plan, findings: Finding[]): Check[] =>
  findings
    .filter((finding) => finding.reproduced && !isDismissed(finding))
    .map(({ id }) => reproducerCheck(plan, records.get('finding', id).reproducer ?? ''));

/** Reproducers that have been turned green, on `head` or before it. */
export const lastingChecks = (records: Records, plan: Plan, proven: Finding[], head: string): Check[] =>
  proven.flatMap((finding) =>
    reproducerChecks(records, plan, [finding]).map((check) => ({ ...check, control: head, finding: finding.id })),
  );

export const trialOf = (start: Omit<TreeLayout, 'tree'>, key: string, tree: string, checks: Check[]): Trial => ({
  ...layoutOf(start, tree),
  key,
  checks,
});

type GateEvent = Extract<CampaignEvent, { type: 'gate.ran' }>;

export function gateEvent(
  place: Place,
  purpose: GateEvent['purpose'],
  { status, tally, reason, log }: TrialResult,
): GateEvent {
  return { type: 'gate.ran', place, purpose, green: status === 'GREEN', tally, reason, log };
}
