import { stringify } from 'yaml';
import type { Plan } from '../../machines/commander/plan.ts';
import { checkPlan, describeProblem, type PlanProblem } from '../../machines/commander/plan-checks.ts';
import { CampaignError } from '../../machines/errors.ts';
import { excessOfValue, MOST } from './plan-size.ts';
import { type FileKind, readYamlFile } from './yaml-file.ts';

const MOST_PROBLEMS_SHOWN = 10;

const PLAN_FILE: FileKind = {
  name: 'plan file',
  code: 'BAD_PLAN',
  mostBytes: MOST.bytes,
  whenEmpty: 'the file has no plan in it. "campaign plan" writes one.',
};

/** A YAML or JSON plan, checked. Each problem is named with its line. `folder` serves if it has none. */
export function readPlanFile(path: string, folder?: string): Plan {
  const { content, locate } = readYamlFile(path, PLAN_FILE);
  return requirePlan(content, folder, locate);
}

export function requirePlan(input: unknown, folder?: string, locate?: (problem: PlanProblem) => string): Plan {
  const excess = excessOfValue(input);
  if (excess) throw new CampaignError('BAD_PLAN', (locate?.({ path: [], message: '' }) ?? '') + excess);
  const checked = checkPlan(folder && input?.constructor === Object ? { folder, ...input } : input);
  if ('plan' in checked) return checked.plan;
  throw planError(checked.problems, locate);
}

export function planError(problems: PlanProblem[], locate: (problem: PlanProblem) => string = () => ''): CampaignError {
  const lines = problems
    .slice(0, MOST_PROBLEMS_SHOWN)
    .map((problem) => `${locate(problem)}${describeProblem(problem)}.`);
  const more = problems.length - lines.length;
  return new CampaignError(
    'BAD_PLAN',
    [...lines, ...(more > 0 ? [`There are ${more} more problems.`] : [])].join('\n'),
  );
}

/** A plan as a file to read and edit, less the keys that say nothing. */
export const formatPlan = (plan: Plan): string =>
  stringify(
    plan,
    (key, value) => (isEmpty(value) || (key === 'sandbox' && Object.values(value).every(isEmpty)) ? undefined : value),
    {
      lineWidth: 100,
      aliasDuplicateObjects: false,
    },
  );

const isEmpty = (value: unknown): boolean => value === false || (Array.isArray(value) && value.length === 0);
