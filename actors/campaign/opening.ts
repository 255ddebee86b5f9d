import { join } from 'node:path';
import { nanoid } from 'nanoid';
import type { SolPassClock } from '../../machines/commander/budget.ts';
import type { Grant } from '../../machines/commander/choices.ts';
import type { Plan, Project } from '../../machines/commander/plan.ts';
import { CampaignError } from '../../machines/errors.ts';
import type { Files } from '../ports/files.ts';
import type { RepositoryFacts } from '../ports/repository.ts';
import { type Records, referenceOf } from './records.ts';
import type { Budgets, CampaignExtras, Settings } from './settings.ts';

export type Source = { plan: Plan } | { mission: string; project: Project };

/** What one call asks for. What it leaves out stays as the campaign remembers it. */
export interface Request {
  /** Null resumes whatever the state folder has. */
  source: Source | null;
  grants: Grant[];
  sandbox?: boolean;
  units?: Settings['units'];
  commander?: Settings['commander'];
  approve?: 'once' | 'always';
  unpause?: boolean;
  budgets: Budgets;
  hidden: string[];
  solPassClock: SolPassClock;
}

const projectOf = (source: Source): Project => {
  if ('project' in source) return source.project;
  const { gate, finalGate, setup, limits, sandbox } = source.plan;
  return { gate, finalGate, setup, limits, sandbox };
};

/** Whether the stored campaign goes on. One that has called no unit gives way; one that has is never replaced. */
export function goesOn(stored: CampaignExtras, request: Request, head: string | null, state: string): boolean {
  const difference = differenceFrom(stored.settings, request);
  if (stored.spend.calls === 0)
    return difference === null && !stored.wasRefused && (!request.source || head === stored.settings.base);
  if (difference === null) return true;
  throw new CampaignError(
    'DIFFERENT_PLAN',
    `${state} holds a campaign with ${difference}. Go on with that one ("campaign resume"), or give this one another name or state folder.`,
  );
}

/** Effects adopt whatever they find under their keys, so a campaign that gives way takes its evidence with it. */
export function setAside(files: Files, state: string): void {
  const archive = join(state, 'replaced', nanoid(10));
  for (const entry of ['phases', 'final', 'arms']) files.move(join(state, entry), join(archive, entry));
}

export function resumedExtras(stored: CampaignExtras, request: Request): CampaignExtras {
  return { ...stored, wasRefused: false, settings: { ...stored.settings, ...choicesOf(request, stored.settings) } };
}

export function freshExtras(
  request: Request,
  earlier: Settings | undefined,
  facts: RepositoryFacts,
  records: Records,
): CampaignExtras {
  const { source } = request;
  const origin = source
    ? {
        source:
          'plan' in source
            ? ({ kind: 'plan', ref: records.put('draft', source.plan) } as const)
            : ({ kind: 'mission', ref: records.put('text', source.mission) } as const),
        project: projectOf(source),
        hidden: request.hidden,
        solPassClock: request.solPassClock,
      }
    : (earlier as Settings);
  // Grants and choices were given to one plan, and do not pass to another.
  const choices = choicesOf(request, source ? undefined : earlier);
  const settings = {
    ...origin,
    ...choices,
    id: nanoid(10),
    repo: facts.root,
    gitFolder: facts.gitFolder,
    base: facts.head,
  };
  return {
    kind: 'campaign',
    settings,
    spend: { calls: 0, tokens: 0, window: { openedAt: 0, calls: 0 } },
    wasRefused: false,
    defaultCalls: null,
  };
}

function choicesOf(
  request: Request,
  earlier: Settings | undefined,
): Pick<Settings, 'sandbox' | 'units' | 'commander' | 'grants' | 'approvesPlans' | 'budgets'> {
  return {
    sandbox: request.sandbox ?? earlier?.sandbox ?? true,
    units: request.units ?? earlier?.units ?? 'claudex',
    commander: request.commander ?? earlier?.commander ?? 'opus',
    grants: [...new Set([...(earlier?.grants ?? []), ...request.grants])],
    approvesPlans: request.approve === 'always' || (earlier?.approvesPlans ?? false),
    budgets: { ...earlier?.budgets, ...request.budgets },
  };
}

function differenceFrom(settings: Settings, { source, units }: Request): string | null {
  if (units !== undefined && units !== settings.units) return `another program for its units (${settings.units})`;
  if (!source) return null;
  const reference = 'plan' in source ? referenceOf('draft', source.plan) : referenceOf('text', source.mission);
  if (reference !== settings.source.ref) return 'plan' in source ? 'a different plan' : 'a different mission';
  return JSON.stringify(projectOf(source)) === JSON.stringify(settings.project)
    ? null
    : 'a different gate, final gate or setup';
}
