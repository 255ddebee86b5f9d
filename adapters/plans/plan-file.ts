import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument, stringify } from 'yaml';
import type { Plan } from '../../machines/commander/plan.ts';
import { checkPlan, describeProblem, type PlanProblem } from '../../machines/commander/plan-checks.ts';
import { CampaignError } from '../../machines/errors.ts';
import { readTextFile } from '../text/read-text-file.ts';
import { excessOfNodes, excessOfText, excessOfValue, MOST } from './plan-size.ts';
import { syntaxFault } from './syntax-faults.ts';

const MOST_PROBLEMS_SHOWN = 10;

/** A YAML or JSON plan, checked. Each problem is named with its line. `folder` serves if it has none. */
export function readPlanFile(path: string, folder?: string): Plan {
  const lineCounter = new LineCounter();
  const text = readTextFile(path, 'plan file', MOST.bytes);
  refuseExcess(excessOfText(text), `${path}: `);
  // The parser's own search for repeated keys takes quadratic time.
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true, uniqueKeys: false });
  refuseExcess(excessOfNodes(document.contents), `${path}: `);
  const at = (offset: number): string => `${path}:${lineCounter.linePos(offset).line}`;
  const fault = syntaxFault(document, text);
  if (fault) throw new CampaignError('BAD_PLAN', `${at(fault.offset)}: ${fault.message}`);
  let content: unknown;
  try {
    content = document.toJS({ maxAliasCount: -1 });
  } catch (cause) {
    throw new CampaignError(
      'BAD_PLAN',
      `${path}: ${(cause as Error).message}. A glob that starts with * needs quotes.`,
    );
  }
  return requirePlan(content, folder, (problem) => `${at(offsetOf(document, problem.path))}: `);
}

export function requirePlan(input: unknown, folder?: string, locate?: (problem: PlanProblem) => string): Plan {
  refuseExcess(excessOfValue(input), locate?.({ path: [], message: '' }));
  const checked = checkPlan(folder && input?.constructor === Object ? { folder, ...input } : input);
  if ('plan' in checked) return checked.plan;
  throw planError(checked.problems, locate);
}

function refuseExcess(excess: string | undefined, place = ''): void {
  if (excess) throw new CampaignError('BAD_PLAN', place + excess);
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

/** Where the key is, or else the nearest thing around it. */
function offsetOf(document: Document, path: PropertyKey[]): number {
  if (path.length === 0) return 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && key.value === path.at(-1))?.key
    : document.getIn(path, true);
  return isNode(node) && node.range ? node.range[0] : offsetOf(document, path.slice(0, -1));
}
