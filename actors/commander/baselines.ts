import type { Head } from '../../machines/commander/context.ts';
import type { Phase } from '../../machines/commander/plan.ts';
import { CampaignError } from '../../machines/errors.ts';
import { CANNOT_START } from '../ports/withheld.ts';
import { type Check, SETUP_FAILED, type TrialResult } from '../ports/worker.ts';
import { lastLines } from '../prompts/markdown.ts';
import { fitnessCheck, gateCheck } from '../proving/checks.ts';
import type { OutcomeLog } from '../proving/outcome-log.ts';
import { FLAKY } from '../proving/steady-runs.ts';
import type { FrozenPlan } from '../records/records.ts';
import type { HeadRunner } from './head-runs.ts';
import { ignoredText } from './ignored-files.ts';
import type { CommanderTools } from './tools.ts';

const TRIES_AT_HEAD = 4;

/** `warning` tells of a gate that is flaky, but steady enough to go on with. */
export async function requireGreenBase(
  atBase: HeadRunner,
  { evidence, repository, settings: { project } }: Pick<CommanderTools, 'evidence' | 'repository' | 'settings'>,
): Promise<{ run: TrialResult; warning?: string }> {
  const gate = gateCheck(project);
  const { run: sampled, flakiness, onCommit } = await atBase.sample(gate, true);
  if (onCommit) {
    throw new CampaignError(
      'RED_BASELINE',
      `The gate is green at the base, but red once an empty commit is on top of it, so every candidate would fail: ${gate.command}\n${lastOutput(onCommit) || onCommit.reason}\n` +
        "It seems to check commits, not code. A campaign's commits follow the style of your latest ones, as this one did, but have no ticket number or sign-off. " +
        'Take that step out of the gate, or have it pass such commits, and reword them when you merge the branch.',
    );
  }
  if (sampled.status !== 'GREEN' && sampled.reason.startsWith(FLAKY)) {
    throw new CampaignError(
      'RED_BASELINE',
      `The gate is flaky at the base commit: ${gate.command}\n${flakiness}\n${lastOutput(sampled)}\n` +
        'A winner needs five green runs in a row of a gate that has failed, so right work would lose by chance. ' +
        'Take the flaky tests out of the gate. To have them mended, name them in a phase\'s "fitness".',
    );
  }
  const run = sampled.status === 'GREEN' ? sampled : await atBase.run(gate, { explains: 'fully' });
  if (run.status === 'GREEN')
    return { run, warning: flakiness && `The gate is flaky at the base commit. ${flakiness}` };
  const { setup } = project;
  const ignored = ignoredText(await repository.ignoredPaths(), project, run);
  if (run.reason === SETUP_FAILED) {
    throw new CampaignError(
      'RED_BASELINE',
      `The setup command failed at the base commit: ${setup}\n${lastOutput(run)}\n${withheldFrom(run)}${ignored}` +
        `It runs in a clean copy, which has only committed files. Its whole output is in ${evidence.pathOf(run.log)}`,
    );
  }
  throw new CampaignError(
    'RED_BASELINE',
    `The gate is red at the base commit, in a clean copy: ${run.check.command}\n${run.reason}${flakiness ? ` It is flaky too. ${flakiness}` : ''}\n${lastOutput(run)}\n${withheldFrom(run)}${ignored}` +
      'The gate must be green before the campaign starts. ' +
      (setup ? '' : 'If it needs dependencies, give a setup command (--setup, or "setup" in the plan). ') +
      'Tests that the campaign is to turn green belong in a phase\'s "fitness", or in the final gate (--final-gate, or "finalGate").',
  );
}

/** A part of the gate, which was green when the head was committed. */
export async function requireStillGreen(atHead: HeadRunner, head: Head, check: Check): Promise<TrialResult> {
  let run = await atHead.run(check);
  // The stored run may be the one red run of a flaky gate, and so may the next.
  for (let left = TRIES_AT_HEAD; run.status !== 'GREEN' && left > 0; left--)
    run = await atHead.run(check, { afresh: true, explains: left === 1 ? 'fully' : undefined });
  if (run.status === 'GREEN') return run;
  throw noLongerGreen(head, run);
}

export const noLongerGreen = ({ commit }: Head, run: TrialResult): CampaignError =>
  new CampaignError(
    'INFRASTRUCTURE_FAILED',
    `This was green at ${commit} and is not now: ${run.check.command}\n${run.reason}\n${withheldFrom(run)}Mend the cause, then resume.`,
  );

/** These are meant to be red, perhaps for want of the very server that a phase delivers. So this only warns, unless a program cannot start. */
export async function sandboxWarnings(atBase: HeadRunner, frozen: FrozenPlan): Promise<string[]> {
  const { phases, finalGate } = frozen.plan;
  const checks = new Map(
    phases.flatMap((phase) =>
      phase.harness.length > 0 ? [] : [[`The fitness of phase "${phase.id}"`, fitnessCheck(frozen, phase)] as const],
    ),
  ) as Map<string, Check>;
  if (finalGate) checks.set('The final gate', gateCheck(frozen.plan, finalGate));
  const warnings = [...checks].map(async ([name, check]) => {
    const { withheld } = await atBase.run(check, { explains: 'suspects' });
    if (withheld?.startsWith(CANNOT_START))
      throw new CampaignError(
        'BAD_PLAN',
        `${name} (${check.command}) would stay red whatever the units do. ${withheld}`,
      );
    return withheld ? `${name} may stay red whatever the units do. ${withheld}` : [];
  });
  return (await Promise.all(warnings)).flat();
}

/** Mending a flaky test is a fair objective, so this only warns. Its winner will need five greens in a row. */
export async function flakinessWarnings(
  atBase: HeadRunner,
  frozen: FrozenPlan,
  outcomes: OutcomeLog,
): Promise<string[]> {
  const warnings = frozen.plan.phases.map(async (phase) => {
    const check = fitnessCheck(frozen, phase);
    const { flakiness } = phase.harness.length > 0 ? { flakiness: undefined } : await atBase.sample(check);
    if (!flakiness) return [];
    outcomes.markFlaky(check);
    return `The fitness of phase "${phase.id}" is flaky at the base commit. ${flakiness}`;
  });
  return (await Promise.all(warnings)).flat();
}

/** Green with nothing to improve, so that any candidate would win. */
export const crownsAnything = (phase: Phase, { status, tally }: TrialResult): boolean =>
  status === 'GREEN' && !phase.refactor && (tally?.metric ?? null) === null;

export const withheldFrom = ({ withheld }: TrialResult): string => (withheld ? `${withheld}\n` : '');

export const lastOutput = ({ output, failures }: TrialResult): string =>
  failures?.length
    ? failures.slice(0, 2).join('\n')
    : (lastLines(output.stdout, 2500) + lastLines(output.stderr, 2500)).trimEnd();
