import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import * as z from 'zod';
import type { Request, Source } from '../../actors/campaign/opening.ts';
import type { RunOptions } from '../../actors/host/run.ts';
import type { Agents } from '../../actors/ports/agents.ts';
import type { Clock } from '../../actors/ports/clock.ts';
import type { Jobs } from '../../actors/ports/jobs.ts';
import type { Store } from '../../actors/ports/store.ts';
import type { Grant, UnitsProgram } from '../../machines/commander/choices.ts';
import {
  budgetsSchema,
  missionSchema,
  type Plan,
  type PlanInput,
  type Project,
  projectSchema,
} from '../../machines/commander/plan.ts';
import { problemsOf } from '../../machines/commander/plan-checks.ts';
import { CampaignError } from '../../machines/errors.ts';
import { solPassClockFrom } from '../clock/sol-pass-clock.ts';
import { findCheckoutRoot } from '../git/checkout-root.ts';
import { planError, readPlanFile, requirePlan } from '../plans/plan-file.ts';
import { type CampaignLocator, stateHome } from '../store/state-home.ts';

/** The parts of the outside world that an embedder can replace. */
export interface Ports {
  agents?: Agents;
  jobs?: Jobs;
  store?: Store;
  clock?: Clock;
}

/** Give a `plan`, or a `mission` with a `gate`. With neither, the stored campaign resumes. */
export interface CampaignOptions extends CampaignLocator, RunOptions {
  /** A plan, or the path of a plan file. */
  plan?: PlanInput | string;
  /** What to achieve, for the CMDR to derive a plan from. */
  mission?: string;
  gate?: string;
  finalGate?: string;
  setup?: string;
  allow?: Grant[];
  /** On by default. */
  sandbox?: boolean;
  units?: UnitsProgram;
  commander?: 'opus' | 'fable';
  /** A yes to the derived plan that is waiting (`once`), or to any (`always`). */
  approve?: 'once' | 'always';
  /** Lifts the stop-guard. */
  unpause?: boolean;
  /** Replace the plan's limits of the same names, also at a resume. */
  budgets?: z.input<typeof budgetsSchema>;
  /** What agents and commands inherit, and where `CLAUDEX` and `CLAUDE` are read. Defaults to the process's own. */
  env?: NodeJS.ProcessEnv;
  ports?: Ports;
}

const choicesSchema = z.object({
  allow: z.array(z.enum(['commit', 'tag', 'push'])).default([]),
  units: z.enum(['claudex', 'codex']).optional(),
  commander: z.enum(['opus', 'fable']).optional(),
  budgets: budgetsSchema.prefault({}),
});

export function requestOf(options: CampaignOptions, repo: string, env: NodeJS.ProcessEnv): Request {
  const { allow, units, commander, budgets } = parse(choicesSchema, options);
  const source = sourceOf(options, findCheckoutRoot(repo) ?? repo);
  const holdouts = source && 'plan' in source ? source.plan.phases.flatMap(({ holdout }) => holdout ?? []) : [];
  return {
    source,
    grants: allow,
    units,
    commander,
    sandbox: options.sandbox,
    approve: options.approve,
    unpause: options.unpause,
    budgets: Object.fromEntries(Object.entries(budgets).filter(([, value]) => value !== undefined)),
    // The plan file has the other lineages' briefs.
    hidden: [stateHome(), ...holdouts, ...(typeof options.plan === 'string' ? [resolve(options.plan)] : [])],
    solPassClock: solPassClockFrom(env),
  };
}

function sourceOf({ plan, mission, gate, finalGate, setup }: CampaignOptions, root: string): Source | null {
  const refuse = (message: string): CampaignError => new CampaignError('BAD_INPUT', message);
  if (plan !== undefined && mission !== undefined) throw refuse('Give a mission or a plan, not both.');
  if (mission === undefined && (gate ?? finalGate ?? setup) !== undefined)
    throw refuse('--gate, --final-gate and --setup go with a mission. A plan has its own keys for them.');
  if (plan !== undefined)
    return {
      plan:
        typeof plan === 'string'
          ? withFullPaths(readPlanFile(plan), root, dirname(resolve(plan)))
          : withFullPaths(requirePlan(plan), root, root),
    };
  if (mission === undefined) return null;
  if (gate === undefined)
    throw refuse('A mission needs --gate: a command that is green now and must stay green, such as --gate "npm test".');
  const project: Project = parse(projectSchema, { gate, finalGate, setup });
  return { ...parse(missionSchema, { mission }), project };
}

/** A relative path is in the repository, unless it is only beside the plan file. */
function withFullPaths(plan: Plan, root: string, planFolder: string): Plan {
  const full = (path: string): string => {
    if (path.startsWith('~/')) return join(homedir(), path.slice(2));
    return [resolve(root, path), resolve(planFolder, path)].find(existsSync) ?? resolve(root, path);
  };
  return {
    ...plan,
    sandbox: { writable: plan.sandbox.writable.map(full), readable: plan.sandbox.readable.map(full) },
    phases: plan.phases.map((phase) => (phase.holdout ? { ...phase, holdout: full(phase.holdout) } : phase)),
  };
}

function parse<Output>(schema: z.ZodType<Output>, input: unknown): Output {
  const parsed = schema.safeParse(input, { reportInput: true });
  if (parsed.success) return parsed.data;
  throw new CampaignError('BAD_INPUT', planError(problemsOf(parsed.error)).message);
}
