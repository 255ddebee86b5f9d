import type { Phase } from '../../machines/commander/plan.ts';
import { awaitedFiles } from '../../machines/commander/soundness/awaited-files.ts';
import { lacksIn } from '../../machines/commander/soundness/lacks.ts';
import { CampaignError } from '../../machines/errors.ts';
import { standingText } from '../../machines/overview/standing.ts';
import { programsBehindScripts } from '../../machines/round/package-scripts.ts';
import { isSource } from '../../machines/round/references.ts';
import type { TrialResult } from '../ports/worker.ts';
import { fitnessCheck } from '../proving/checks.ts';
import type { FrozenPlan } from '../records/records.ts';
import { namedPaths } from '../text/named-paths.ts';
import { lastOutput, withheldFrom } from './baselines.ts';
import type { HeadRunner } from './head-runs.ts';
import { requireSoundFitness } from './phase-problems.ts';
import { absence } from './red-base/missing-files.ts';
import { originOf } from './red-base/missing-imports.ts';
import { situationOf } from './red-base/situation.ts';
import type { Survey } from './red-base/survey.ts';
import type { CommanderTools } from './tools.ts';

/** Whoever runs `fix` has no plan file, so a refusal's keys become its options. */
const OPTION_WORDS: [RegExp, string][] = [
  [/^The fitness of phase "[^"]+"/gm, 'The command'],
  [/^The "owns" of phase "[^"]+"/gm, '--owns'],
  [/, or add a "harness" for a fleet to write the tests/g, ''],
  [/, or list it in "harness", for a fleet to write it/g, ''],
  [/ A campaign starts from HEAD, (so commit it first\.|and these tests .*)/g, ''],
  [/the plan a "setup" \(--setup\)/g, 'a --setup'],
  [/\(--setup, or "setup" in the plan\)/g, '(--setup)'],
  [/list it under "include" in the plan, or pass --include PATH with a mission/g, 'pass --include PATH'],
  [/"fitnessTimeout" under "limits" in the plan/g, '--timeout'],
  [/put in the plan .*?, or pass /g, 'pass '],
  [
    /Tests that the campaign is to turn green belong in .*/g,
    'If it runs the failing tests too, give it as --final-gate.',
  ],
  [/ To have them mended, name them in a phase's "fitness"\./g, ''],
  [/"(owns|setup|include)"(?: \(--setup\))?(?!:)/g, '--$1'],
];

/** Refuses a command that there is nothing to fix in, or that no change to the code could mend. */
export async function requireFixable(
  { announce }: Pick<CommanderTools, 'announce'>,
  atBase: HeadRunner,
  survey: Survey,
  frozen: FrozenPlan,
): Promise<void> {
  const phase = frozen.plan.phases[0] as Phase;
  const { run } = await atBase.sample(fitnessCheck(frozen, phase));
  const refusal = (cause: string) => new CampaignError('BAD_PLAN', `The command (${phase.fitness}) ${cause}`.trimEnd());
  if (run.status === 'GREEN')
    throw refusal('already passes in a clean copy, so there is nothing to fix. Give one that fails.');
  await requireSoundFitness(atBase, survey, frozen);
  const missing = await missingPart(survey, phase, run);
  if (missing) throw refusal(`needs ${missing}`);
  if (run.status === 'NO_TALLY' && run.exitCode === 0)
    throw refusal(`does not fail. ${run.reason} Correct the command.\n${lastOutput(run)}\n${withheldFrom(run)}`);
  announce({ type: 'campaign.noted', message: `Before the fix, the code ${standingText(run)}.` });
}

/** Units own nearly everything here, so they could write the check itself, or a stand-in for a package that it lacks. */
async function missingPart(survey: Survey, phase: Phase, { output }: TrialResult): Promise<string | undefined> {
  const at = situationOf(survey, phase.fitness, [phase]);
  const lacks = lacksIn(`${output.stdout}\n${output.stderr}`, false);
  for (const { name, by } of lacks.filter(({ kind }) => kind === 'python-module')) {
    const [module = ''] = name.split('.');
    const { isOwn, isDeclared } = await originOf(at, module);
    const isRun = by === undefined && !isOwn && !at.placesOf(`${module}.py`).some(at.isListed);
    if (isDeclared || isRun)
      return `the Python module ${module}, which is not installed in a clean copy. Correct the name, or install it with --setup.`;
  }
  const fitness = [phase.fitness, ...programsBehindScripts([phase.fitness], survey.scripts)].join('\n');
  const awaited = awaitedFiles(survey.plan, { ...phase, fitness }, survey.files).filter((path) => !at.isListed(path));
  const built = await survey.ignoredAmong(awaited);
  const lacking = lacks.flatMap(({ name }) => at.placesOf(name));
  const path = awaited.find((each) => !built.includes(each) && (isSource(each) || lacking.includes(each)));
  return path && absence(at, path);
}

/** A refusal of a fix in its user's terms, with the uncommitted work that may be its cause. */
export async function asFixRefusal(
  { repository, settings }: Pick<CommanderTools, 'repository' | 'settings'>,
  error: unknown,
): Promise<unknown> {
  if (!(error instanceof CampaignError) || !['BAD_PLAN', 'RED_BASELINE'].includes(error.code)) return error;
  const { changes } = await repository.inspect({ commits: false, pushes: false });
  const lines = [
    OPTION_WORDS.reduce((text, [key, option]) => text.replace(key, option), error.message).trimEnd(),
    changes.length > 0 &&
      !settings.choices.withChanges &&
      `Your uncommitted changes were left out: ${namedPaths(changes)}. If they make the difference, add --with-changes.`,
    error.message.startsWith('The setup command failed') && '--setup CMD replaces it, and --no-setup drops it.',
  ];
  return new CampaignError(error.code, lines.filter(Boolean).join('\n'));
}
