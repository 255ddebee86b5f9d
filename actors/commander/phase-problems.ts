import type { Head } from '../../machines/commander/context.ts';
import { globsFromTop, leavesRepository } from '../../machines/commander/folder.ts';
import type { Phase, Plan } from '../../machines/commander/plan.ts';
import { strayPathAdvice } from '../../machines/commander/plan-checks.ts';
import { lacksIn } from '../../machines/commander/soundness/lacks.ts';
import { createCaseCheck, inclusionsOf } from '../../machines/commander/soundness/owned-paths.ts';
import { CampaignError } from '../../machines/errors.ts';
import { matchPaths } from '../../machines/round/path-patterns.ts';
import { formatTally } from '../../machines/round/tally.ts';
import type { EffectScope } from '../host/effects.ts';
import type { TrialResult } from '../ports/worker.ts';
import { fitnessCheck, gateCheck, heldOutFolders } from '../proving/checks.ts';
import type { FrozenPlan } from '../records/records.ts';
import { crownsAnything, lastOutput, withheldFrom } from './baselines.ts';
import { refProblems } from './free-refs.ts';
import { type HeadRunner, runnerAt } from './head-runs.ts';
import { mayTry, type Proposal } from './plans.ts';
import { whyBuildIsStale } from './red-base/committed-build.ts';
import { whyNewFilesCannotHelp, whyNothingIsKept } from './red-base/idle-owns.ts';
import { lastingCause } from './red-base/lasting-cause.ts';
import { missingTests, uncommittedTests } from './red-base/missing-tests.ts';
import { type Situation, situationOf } from './red-base/situation.ts';
import { whyOwnsIsAstray } from './red-base/stray-owns.ts';
import type { Survey } from './red-base/survey.ts';
import { surveyOf } from './surveying.ts';
import type { CommanderTools } from './tools.ts';

/** What is wrong with the phases that a model proposes. */
export async function proposalProblems(
  tools: Pick<CommanderTools, 'repository' | 'vault' | 'checker' | 'outcomes' | 'settings' | 'evidence'>,
  frozen: FrozenPlan,
  proposal: Proposal,
  head: Head,
  scope: EffectScope,
): Promise<string[]> {
  const survey = await surveyOf(tools, frozen, head.tree);
  const atHead = runnerAt(tools, head, heldOutFolders(frozen), scope);
  const problems = [...(await refProblems(tools, proposal)), ...(await pathProblems(survey, proposal.phases))];
  if (problems.length > 0 || !mayTry(tools.settings)) return problems;
  return [
    ...(await fitnessProblems(atHead, survey, frozen, proposal.phases)),
    ...(proposal.name === null ? [] : await finalGateProblems(atHead, survey, proposal.phases)),
  ];
}

export const requireSoundPaths = async (survey: Survey): Promise<void> =>
  refuse(await pathProblems(survey, survey.plan.phases));

export const requireSoundFitness = async (atBase: HeadRunner, survey: Survey, frozen: FrozenPlan): Promise<void> =>
  refuse(await fitnessProblems(atBase, survey, frozen, frozen.plan.phases));

export const requireSoundFinalGate = async (atBase: HeadRunner, survey: Survey): Promise<void> =>
  refuse(await finalGateProblems(atBase, survey, survey.plan.phases));

/** Whoever names a suite counts on it, so one that holds nothing because it cannot run or end is refused. */
export async function requireSoundSuite(survey: Survey, idleRun?: TrialResult): Promise<void> {
  const { suite, phases, limits } = survey.plan;
  if (suite === undefined || !idleRun) return;
  const cause =
    idleRun.status === 'TIMEOUT'
      ? `timed out after ${limits.fitnessTimeout} s at the base commit. If it is only slow, raise "fitnessTimeout" under "limits" in the plan. If it waits for input or watches files, make it run once.`
      : ((await lastingCause(situationOf(survey, suite, phases), idleRun)) ??
        (idleRun.exitCode === 127 && `cannot start. Mend the command.\n${lastOutput(idleRun)}`));
  refuse(cause ? [`The suite (${suite}) ${cause}`.trimEnd()] : []);
}

function refuse(problems: string[]): void {
  if (problems.length > 0) throw new CampaignError('BAD_PLAN', problems.join('\n'));
}

/** What can be told of these phases without running anything. */
async function pathProblems(survey: Survey, phases: Phase[]): Promise<string[]> {
  const { plan, files } = survey;
  const caseOf = createCaseCheck(files);
  async function problemOf(phase: Phase, key: 'owns' | 'harness'): Promise<string | undefined> {
    const stray = phase[key].find((glob) => leavesRepository(plan, glob));
    if (stray) return `has "${stray}", which ${strayPathAdvice(stray)}.`;
    const globs = inclusionsOf(globsFromTop(plan, phase[key]));
    // A phase that renames a file owns both spellings.
    const slip = globs.map(caseOf).find((found) => found && !matchPaths(globs)(found.real));
    if (slip) return `names ${slip.typed}, but the repository has ${slip.real}, and case matters. Write that instead.`;
    return phase[key].length > 0 ? whyNothingIsKept(survey, phase, key) : undefined;
  }
  const problems: string[] = [];
  for (const phase of phases)
    for (const key of ['owns', 'harness'] as const) {
      const problem = await problemOf(phase, key);
      if (problem) problems.push(aboutPaths(phase, key, problem));
    }
  return problems;
}

const aboutPaths = (phase: Phase, key: 'owns' | 'harness', problem: string): string =>
  `The "${key}" of phase "${phase.id}" (${phase[key].join(', ')}) ${problem}`;

/** What is wrong with the fitness of these phases, judged by running it before anything is paid. */
async function fitnessProblems(
  atHead: HeadRunner,
  survey: Survey,
  frozen: FrozenPlan,
  phases: Phase[],
): Promise<string[]> {
  const problems = phases.map(async (phase, index) => {
    const hasHarness = phase.harness.length > 0;
    const check = fitnessCheck(frozen, phase);
    const run = hasHarness ? await atHead.run(check) : (await atHead.sample(check)).run;
    const twin = phases
      .slice(0, index)
      .find((other) => other.fitness === phase.fitness && other.holdout === phase.holdout);
    if (twin && !hasHarness && !phase.refactor && (run.tally?.metric ?? null) === null)
      return `The fitness of phase "${phase.id}" is that of "${twin.id}", so it will be green before it starts, and crown anything. Give it tests of its own, or a "harness".`;
    const at = situationOf(survey, phase.fitness, phases.slice(0, index + 1));
    const problem =
      run.status === 'TIMEOUT' && run.outcome === 'timeout'
        ? timedOut(survey.plan, run)
        : ((await causeOf(atHead, at, run)) ??
          (hasHarness ? undefined : ((await whyBuildIsStale(at, run)) ?? (await wrongResult(at, phase, run)))));
    if (problem) return `The fitness of phase "${phase.id}" (${phase.fitness}) ${problem}`;
    const idle = (await whyOwnsIsAstray(at, phase, run)) ?? (!hasHarness && whyNewFilesCannotHelp(at, phase, run));
    return idle ? aboutPaths(phase, 'owns', idle) : [];
  });
  return (await Promise.all(problems)).flat();
}

/** It may be red or slow for now, but it has to be able to run. */
async function finalGateProblems(atBase: HeadRunner, survey: Survey, phases: Phase[]): Promise<string[]> {
  const { finalGate } = survey.plan;
  if (finalGate === undefined) return [];
  const run = await atBase.run(gateCheck(survey.plan, finalGate));
  // This run had no held-out tests, and the last one will.
  if (phases.some(({ holdout }) => holdout) && run.exitCode !== 127) return [];
  const cause = await causeOf(atBase, situationOf(survey, finalGate, phases), run);
  return cause ? [`The final gate (${finalGate}) ${cause}`] : [];
}

async function causeOf(atHead: HeadRunner, at: Situation, run: TrialResult): Promise<string | undefined> {
  const cause = await lastingCause(at, run);
  return cause && `${cause}\n${withheldFrom(await atHead.run(run.check, { explains: 'suspects' }))}`.trimEnd();
}

function timedOut({ limits: { fitnessTimeout } }: Plan, run: TrialResult): string {
  const shorter = Math.max(Math.floor(fitnessTimeout / 2), 1);
  return (
    `timed out after ${fitnessTimeout} s at the base commit, so it is not known to fail, or ever to end. ` +
    'If it is only slow, raise "fitnessTimeout" under "limits" in the plan. If it waits for input or watches files, make it run once. ' +
    `If the hang is the bug to mend, give the test a timeout of its own, or put "timeout ${shorter}" before the command, so that it fails.\n${lastOutput(run)}`
  ).trimEnd();
}

async function wrongResult(at: Situation, phase: Phase, run: TrialResult): Promise<string | undefined> {
  const { tally, status } = run;
  const isFiltered = tally?.format === 'exit' && lacksIn(run.output.stdout, true).some(({ kind }) => kind === 'filter');
  const unmatched = isFiltered && crownsAnything(phase, run) && (await missingTests(at, { kind: 'filter' }));
  if (unmatched) return `${unmatched}\n${lastOutput(run)}`;
  if (crownsAnything(phase, run))
    return `is already green, so it would crown anything. Point it at tests that fail, add a "harness" for a fleet to write them, or set "refactor: true" if behaviour is to stay the same.${await uncommittedTests(at)}`;
  const isNext = at.phases.length === 1;
  const missesExpect =
    tally &&
    phase.expect !== undefined &&
    (status === 'GREEN' && isNext ? tally.total !== phase.expect : tally.total > phase.expect);
  return missesExpect
    ? `reports ${formatTally(tally)}, so it can never give the ${phase.expect} tests of "expect". Correct or remove "expect".`
    : undefined;
}
