import { relative, resolve } from 'node:path';
import * as z from 'zod';
import type { Launch } from '../../actors/campaign/opening.ts';
import type { CampaignRun } from '../../actors/campaign/run-campaign.ts';
import { leavesRepository } from '../../machines/commander/folder.ts';
import { isUngated, type Plan, planSchema } from '../../machines/commander/plan.ts';
import { strayPathAdvice } from '../../machines/commander/plan-checks.ts';
import { CampaignError } from '../../machines/errors.ts';
import { realPath } from '../disk/real-path.ts';
import { requireOwnCode } from '../fix/active-environment.ts';
import { placeFix } from '../fix/fix-place.ts';
import { type FixTerms, fixPlan, slugOf } from '../fix/fix-plan.ts';
import { readProjectFiles } from '../fix/project-files.ts';
import { proposeSetup } from '../fix/propose-setup.ts';
import { proposeSuite, runsSuite } from '../fix/propose-suite.ts';
import { inspectRepository } from '../git/inspection.ts';
import { requirePlan } from '../plans/plan-file.ts';
import { createPrograms } from '../processes/programs.ts';
import { launchCampaign } from './campaign.ts';
import { type CampaignOptions, launchOf } from './campaign-options.ts';

export interface FixOptions extends FixTerms, Omit<CampaignOptions, keyof FixTerms | 'plan' | 'mission' | 'approve'> {
  /** The test command that fails now. */
  command: string;
  /** Names the campaign and its branch. Default: made from the command. One that is taken gets a number. */
  name?: string;
}

export interface PlannedFix {
  plan: Plan;
  /** The folder that it runs in, or goes on in. */
  state: string;
  /** What was chosen for the user, such as the setup. */
  notes: string[];
}

/** Makes a failing test command pass, with no planning call. The same call again resumes an unfinished fix. */
export function startFix(options: FixOptions): CampaignRun {
  const { command, name, gate, suite, finalGate, setup, include, owns, timeout, ...rest } = options;
  async function launch(): Promise<Launch> {
    const { plan, state, notes } = await planFix(options);
    return { ...launchOf({ ...rest, plan, state }, false), isFix: true, isSuiteProposed: suite === undefined, notes };
  }
  return launchCampaign(rest, { launch });
}

/** What `startFix` would run. It changes nothing, and runs none of the project's commands. */
export async function planFix(options: FixOptions): Promise<PlannedFix> {
  const { command, name: given, ...stated } = checked(options);
  const { withChanges = false, state: givenState, env = process.env } = options;
  const repo = resolve(options.repo ?? '.');
  const facts = await inspectRepository(createPrograms(), repo, { commits: false, pushes: false });
  const folder = relative(facts.root, realPath(repo));
  const wanted = given ?? `fix-${slugOf(command)}`;
  const request = { command, folder, withChanges, wanted, isNamed: given !== undefined };
  const { name, state, earlier } = await placeFix({ ...request, state: givenState && resolve(givenState) }, facts);
  // As at a resume, what is left out stays as it was.
  const terms: FixTerms = { ...(earlier && termsOf(earlier)), ...stated };
  const files = await readProjectFiles(facts.root, withChanges, env);
  const { setup, notes }: { setup?: FixTerms['setup']; notes: string[] } =
    terms.setup === undefined ? await proposeSetup(files, folder, command) : { setup: terms.setup, notes: [] };
  if (options.sandbox === false && setup === undefined)
    for (const each of [command, terms.gate, terms.suite, terms.finalGate])
      if (each) requireOwnCode(each, { repo, root: facts.root, env, override: 'pass --no-setup' });
  const stray = terms.owns?.find((glob) => leavesRepository({ folder }, glob));
  if (stray) throw new CampaignError('BAD_INPUT', `--owns has "${stray}", which ${strayPathAdvice(stray)}.`);
  const isProposed = terms.suite === undefined;
  const found = isProposed ? await proposeSuite(files, folder, command) : terms.suite;
  const suite =
    found && [terms.gate, terms.finalGate].some((gate) => gate && runsSuite(gate, found)) ? undefined : found;
  const plan = requirePlan(fixPlan(command, name, folder, { ...terms, setup, suite }), folder || undefined);
  if (name !== wanted) notes.unshift(`The name ${wanted} is taken, so this fix is ${name}.`);
  if (isProposed && suite && suite !== command)
    notes.push(`Suite, whose passing tests are held: ${suite} (--suite CMD replaces it, --no-suite drops it)`);
  if (isUngated(plan) && !suite)
    notes.push(
      `${isProposed ? 'No suite was found' : 'There is no suite'}, so only the tests that this command runs are held. Name one with --suite CMD.`,
    );
  return { plan, state, notes };
}

const termsOf = ({ gate, suite, finalGate, setup, include, limits, phases }: Plan): FixTerms => ({
  gate,
  suite: suite ?? false,
  finalGate,
  setup: setup ?? false,
  include,
  owns: phases[0]?.owns,
  timeout: limits.fitnessTimeout,
});

function checked(options: FixOptions): Pick<FixOptions, 'command' | 'name'> & FixTerms {
  const { name, mission: text, include, limits, phases } = planSchema.shape;
  const schema = z.object({
    command: text.refine((line) => !line.startsWith('-'), 'cannot start with "-", or come from standard input'),
    name: name.optional(),
    gate: text.optional(),
    suite: text.optional(),
    finalGate: text.optional(),
    setup: text.optional(),
    include,
    owns: phases.element.shape.owns.optional(),
    timeout: limits.unwrap().shape.fitnessTimeout.unwrap().optional(),
  });
  const dropped = (['setup', 'suite'] as const).filter((key) => options[key] === false || options[key] === '');
  const droppedAs = (value?: false) => Object.fromEntries(dropped.map((key) => [key, value]));
  const { data, error } = schema.safeParse({ ...options, ...droppedAs(undefined) });
  if (data) {
    const stated = Object.entries({ ...data, ...droppedAs(false) });
    return { ...Object.fromEntries(stated.filter(([, value]) => value !== undefined)), command: data.command };
  }
  const [{ path, message }] = error.issues as [z.core.$ZodIssue];
  const key = String(path[0]).replace('finalGate', 'final-gate');
  throw new CampaignError(
    'BAD_INPUT',
    key === 'command'
      ? `The command ${message}. Give the one that fails, as in: campaign fix "npm test"`
      : `--${key} ${message}.`,
  );
}
