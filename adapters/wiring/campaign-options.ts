import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import type * as z from 'zod';
import type { Launch, PlanSource } from '../../actors/campaign/opening.ts';
import type { RunOptions } from '../../actors/host/run.ts';
import { sha256, shortHash } from '../../actors/records/hash.ts';
import { choicesSchema } from '../../machines/commander/choices.ts';
import type { Openings } from '../../machines/commander/openings.ts';
import {
  missionSchema,
  type Plan,
  type PlanInput,
  type Project,
  projectSchema,
  sandboxSchema,
} from '../../machines/commander/plan.ts';
import { problemsOf } from '../../machines/commander/plan-checks.ts';
import { CampaignError } from '../../machines/errors.ts';
import { isWithin } from '../../machines/paths.ts';
import { solPassClockFrom } from '../clock/sol-pass-clock.ts';
import { realPath } from '../disk/real-path.ts';
import { findCheckoutRoot } from '../git/checkout-root.ts';
import { chosenModels, type ModelsOptions } from '../models/models-file.ts';
import { planError, readPlanFile, requirePlan } from '../plans/plan-file.ts';
import { OPTION_NAMES, type SandboxKey } from '../sandbox/parts/option-names.ts';
import { type CampaignLocator, campaignsFolder, findCampaign, stateHome } from '../store/state-home.ts';
import { type PortOptions, requirePosix } from './ports.ts';

/** Give a `plan`, or a `mission` with a `gate`. With neither, the stored campaign resumes. */
export interface CampaignOptions
  extends z.input<typeof choicesSchema>,
    ModelsOptions,
    CampaignLocator,
    RunOptions,
    PortOptions {
  /** A plan, or the path of a plan file. */
  plan?: PlanInput | string;
  /** What to achieve, for the CMDR to derive a plan from. */
  mission?: string;
  gate?: string;
  finalGate?: string;
  setup?: string;
  /** Ignored files that each workspace gets a copy of: paths, folders or globs. */
  include?: string[];
}

export function launchOf(options: CampaignOptions, plansOnly: boolean): Launch {
  requirePosix();
  const repo = resolve(options.repo ?? '.');
  const choices = { ...parse(choicesSchema.omit({ open: true }), options), open: openingsOf(options) };
  const root = findCheckoutRoot(repo);
  const folder = (root && relative(root, realPath(repo))) || undefined;
  const source = sourceOf({ ...options, open: choices.open }, root ?? repo, folder);
  const holdouts = source && 'plan' in source ? source.plan.phases.flatMap(({ holdout }) => holdout ?? []) : [];
  return {
    repo,
    namesRepo: options.repo !== undefined,
    source,
    choices,
    models: chosenModels(options),
    plansOnly,
    // The plan file has the other lineages' briefs.
    hidden: [stateHome(), ...holdouts, ...(typeof options.plan === 'string' ? [resolve(options.plan)] : [])],
    solPassClock: solPassClockFrom(options.env ?? process.env),
    state: stateFolderOf(options, repo, source),
  };
}

function sourceOf(
  { plan, mission, gate, finalGate, setup, include, open }: CampaignOptions,
  root: string,
  folder?: string,
): PlanSource | null {
  const refuse = (message: string): CampaignError => new CampaignError('BAD_INPUT', message);
  if (plan !== undefined && mission !== undefined) throw refuse('Give a mission or a plan, not both.');
  if (mission === undefined && (gate ?? finalGate ?? setup ?? include) !== undefined)
    throw refuse('--gate, --final-gate, --setup and --include go with a mission. A plan has its own keys for them.');
  if (plan !== undefined)
    return {
      plan:
        typeof plan === 'string'
          ? withFullPaths(readPlanFile(plan, folder), root, dirname(resolve(plan)))
          : withFullPaths(requirePlan(plan, folder), root, root),
    };
  if (mission === undefined) return null;
  if (gate === undefined)
    throw refuse('A mission needs --gate: a command that is green now and must stay green, such as --gate "npm test".');
  const project: Project = parse(projectSchema, { folder, gate, finalGate, setup, include, sandbox: open });
  return { ...parse(missionSchema, { mission }), project };
}

function stateFolderOf(options: CampaignOptions, repo: string, source: PlanSource | null): string {
  if (!source)
    return realPath(
      options.state !== undefined && options.ports?.store ? resolve(options.state) : findCampaign(options),
    );
  const name = 'plan' in source ? source.plan.name : `mission-${shortHash(sha256(source.mission))}`;
  const state = realPath(resolve(options.state ?? join(campaignsFolder(repo), name)));
  const root = findCheckoutRoot(repo);
  if (root && isWithin(state, root))
    throw new CampaignError(
      'BAD_INPUT',
      `The state folder ${state} is inside the checkout, which a campaign never touches. Give --state a folder outside it.`,
    );
  if (existsSync(state) && !statSync(state).isDirectory())
    throw new CampaignError('BAD_INPUT', `${state} is a file. Give --state a folder.`);
  return state;
}

/** What the options open, checked. Their paths start from the working folder. */
export function openingsOf(options: Pick<CampaignOptions, 'open'>): Openings | undefined {
  const { data, error } = sandboxSchema.optional().safeParse(options.open);
  const [problem] = error?.issues ?? [];
  if (!problem) return data && withFullOpenings(data, '.');
  const [key = '', index = 0] = problem.path as [string?, number?];
  const given = [(options.open as Record<string, unknown>)[key]].flat()[index];
  const name = key ? `${OPTION_NAMES[key as SandboxKey]} ${JSON.stringify(given)}` : 'open';
  throw new CampaignError('BAD_INPUT', `${name} ${problem.message}.`);
}

/** A relative path starts at the plan's folder, unless it is only beside the plan file. */
function withFullPaths(plan: Plan, root: string, besidePlan: string): Plan {
  const folders: Folders = [join(root, plan.folder ?? ''), besidePlan];
  if (plan.folder && !statSync(folders[0], { throwIfNoEntry: false })?.isDirectory())
    throw new CampaignError(
      'BAD_PLAN',
      `The plan's "folder" starts at the top of the checkout, and ${folders[0]} is no folder.`,
    );
  return {
    ...plan,
    sandbox: withFullOpenings(plan.sandbox, ...folders),
    phases: plan.phases.map((phase) =>
      phase.holdout ? { ...phase, holdout: fullPath(phase.holdout, folders) } : phase,
    ),
  };
}

type Folders = [first: string, ...others: string[]];

function withFullOpenings(openings: Openings, ...folders: Folders): Openings {
  const full = (paths: string[]): string[] => paths.map((path) => fullPath(path, folders));
  return { ...openings, writable: full(openings.writable), readable: full(openings.readable) };
}

function fullPath(path: string, folders: Folders): string {
  if (/^~(\/|$)/.test(path)) return join(homedir(), path.slice(1));
  return folders.map((folder) => resolve(folder, path)).find(existsSync) ?? resolve(folders[0], path);
}

function parse<Output>(schema: z.ZodType<Output>, input: unknown): Output {
  const parsed = schema.safeParse(input, { reportInput: true });
  if (parsed.success) return parsed.data;
  throw new CampaignError('BAD_INPUT', planError(problemsOf(parsed.error)).message);
}
