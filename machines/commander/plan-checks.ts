import { distance } from 'fastest-levenshtein';
import type * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import { leavesRepository } from './folder.ts';
import { INSIDE_REPOSITORY, type Phase, type Plan, planSchema } from './plan.ts';

export interface PlanProblem {
  path: PropertyKey[];
  message: string;
}

/** Finding the nearest word is slow, and nobody reads further. */
const MOST_SUGGESTIONS = 20;
const FLEET_KEYS = /^(fleet|units|models?|effort|sol|luna|roster|supervisors?|lead$|breadth|judges?$|commander)/i;
const GRANT_KEYS = /^(allow|grants?|commit|tag|push)$/i;

/** A plan with its phases in the order in which they run, or all that is wrong with it. */
export function checkPlan(input: unknown): { plan: Plan } | { problems: PlanProblem[] } {
  const parsed = planSchema.safeParse(input, { reportInput: true });
  if (!parsed.success) return { problems: problemsOf(parsed.error) };
  const plan = parsed.data;
  const problems = [strayPaths, duplicateIds, unknownNeeds, coverageGaps, harnessClashes].flatMap((find) => find(plan));
  if (problems.length > 0) return { problems };
  const { ordered, stuck } = orderPhases(plan.phases);
  if (stuck.length === 0) return { plan: { ...plan, phases: ordered } };
  const path = ['phases', plan.phases.indexOf(stuck[0] as Phase), 'needs'];
  return {
    problems: [{ path, message: `is part of a cycle: ${cycleAmong(stuck).join(' -> ')}. Remove one of these needs` }],
  };
}

export const describeProblem = ({ path, message }: PlanProblem): string =>
  `${toDotPath(path) || 'the plan'} ${message}`;

export function problemsOf(error: z.ZodError, describeKey = unknownKey): PlanProblem[] {
  let unknown = 0;
  const problems = error.issues.flatMap((issue) => {
    if (issue.code === 'unrecognized_keys')
      return issue.keys.map((key) => describeKey(issue.path, key, unknown++ < MOST_SUGGESTIONS));
    const isMissing = issue.input === undefined && (issue.code === 'invalid_type' || issue.code === 'invalid_union');
    return [
      {
        path: issue.path,
        message: isMissing ? 'is missing' : issue.message.replace(/^(?:Invalid input|Too \w+): /, 'is not valid: '),
      },
    ];
  });
  // A misspelt key is the cause of the missing one, so it comes first.
  return problems.toSorted((a, b) => Number(a.message === 'is missing') - Number(b.message === 'is missing'));
}

function unknownKey(parent: PropertyKey[], key: string, suggests: boolean): PlanProblem {
  const path = [...parent, key];
  if (FLEET_KEYS.test(key))
    return {
      path,
      message: 'cannot be set: a plan has no say in the fleet. Remove it, and seat other models with --models',
    };
  if (GRANT_KEYS.test(key)) return { path, message: 'cannot be set: a plan grants nothing. Use --allow' };
  return { path, message: `is not a known key${suggests ? suggestion(key, keysAt(parent)) : ''}` };
}

function keysAt(path: PropertyKey[]): string[] {
  const { limits, sandbox, phases } = planSchema.shape;
  const shapes: Record<string, object> = {
    limits: limits.unwrap().shape,
    sandbox: sandbox.unwrap().shape,
    phases: phases.element.shape,
    lineages: phases.element.shape.lineages.element.shape,
  };
  return Object.keys(shapes[String(path.findLast((part) => typeof part === 'string'))] ?? planSchema.shape);
}

export function suggestion(word: string, known: string[]): string {
  const typed = word.slice(0, 60).toLowerCase();
  const [nearest] = known.toSorted((a, b) => distance(typed, a.toLowerCase()) - distance(typed, b.toLowerCase()));
  return `. The nearest is "${nearest}"`;
}

export const strayPathAdvice = (glob: string): string =>
  `${INSIDE_REPOSITORY}. Write it from the folder where the campaign starts, as in "src/lib"${glob.startsWith('/') ? ', with no "/" in front' : ''}`;

const strayPaths = (plan: Plan): PlanProblem[] =>
  plan.phases.flatMap((phase, index) =>
    (['owns', 'protects', 'harness'] as const).flatMap((key) =>
      phase[key].flatMap((glob, nth) =>
        leavesRepository(plan, glob) ? { path: ['phases', index, key, nth], message: strayPathAdvice(glob) } : [],
      ),
    ),
  );

function duplicateIds({ name, phases }: Plan): PlanProblem[] {
  // Folders and refs that differ only in case are the same on some systems.
  const repeats = (items: { id: string }[], path: PropertyKey[]): PlanProblem[] => {
    const ids = items.map(({ id }) => id.toLowerCase());
    return items.flatMap(({ id }, index) =>
      ids.indexOf(id.toLowerCase()) < index
        ? [{ path: [...path, index, 'id'], message: `repeats "${id}". Give each its own id` }]
        : [],
    );
  };
  const clash = phases.findIndex(({ id }) => id.toLowerCase() === name.toLowerCase());
  return [
    ...repeats(phases, ['phases']),
    ...phases.flatMap(({ lineages }, index) => repeats(lineages, ['phases', index, 'lineages'])),
    ...(clash < 0
      ? []
      : [
          {
            path: ['phases', clash, 'id'],
            message: `is also the campaign's name, and both would be tagged GOLD/${name}. Rename one`,
          },
        ]),
  ];
}

function unknownNeeds({ phases }: Plan): PlanProblem[] {
  const ids = new Set(phases.map(({ id }) => id));
  let unknown = 0;
  return phases.flatMap(({ needs }, index) =>
    needs
      .filter((need) => !ids.has(need))
      .map((need) => ({
        path: ['phases', index, 'needs'],
        message: `names "${need}", which is no phase${unknown++ < MOST_SUGGESTIONS ? suggestion(need, [...ids]) : ''}`,
      })),
  );
}

const harnessClashes = ({ phases }: Plan): PlanProblem[] =>
  phases.flatMap(({ harness, refactor }, index) =>
    refactor && harness.length > 0
      ? [
          {
            path: ['phases', index, 'harness'],
            message: 'must be red at the start, and "refactor" says that the phase is green. Remove one of them',
          },
        ]
      : [],
  );

function coverageGaps({ deliverables, phases }: Plan): PlanProblem[] {
  const [covered, asked] = [new Set(phases.flatMap(({ covers }) => covers)), new Set(deliverables)];
  const uncovered = deliverables.flatMap((deliverable, index) =>
    covered.has(deliverable)
      ? []
      : [{ path: ['deliverables', index], message: `("${deliverable}") is in no phase's "covers"` }],
  );
  const invented = phases.flatMap(({ covers }, index) => {
    const path = ['phases', index, 'covers'];
    if (deliverables.length > 0 && covers.length === 0)
      return [{ path, message: 'names no deliverable, so the phase is work that nobody asked for' }];
    return covers
      .filter((claim) => !asked.has(claim))
      .map((claim) => ({ path, message: `names "${claim}", which is not in "deliverables"` }));
  });
  return [...uncovered, ...invented];
}

/** Keeps the written order wherever the needs allow it. */
function orderPhases(phases: Phase[]): { ordered: Phase[]; stuck: Phase[] } {
  const placed = new Map<string, Phase>();
  const unmet = new Map(phases.map(({ id, needs }) => [id, new Set(needs)]));
  const isReady = ({ id }: Phase): boolean => !placed.has(id) && unmet.get(id)?.size === 0;
  for (let next = phases.find(isReady); next; next = phases.find(isReady)) {
    placed.set(next.id, next);
    for (const needs of unmet.values()) needs.delete(next.id);
  }
  return { ordered: [...placed.values()], stuck: phases.filter(({ id }) => !placed.has(id)) };
}

function cycleAmong(stuck: Phase[]): string[] {
  const walked: string[] = [];
  let phase = stuck[0];
  while (phase && !walked.includes(phase.id)) {
    const needs = new Set<string>(phase.needs);
    walked.push(phase.id);
    phase = stuck.find((other) => needs.has(other.id));
  }
  return phase ? [...walked.slice(walked.indexOf(phase.id)), phase.id] : walked;
}
