import { CampaignError } from '../../machines/errors.ts';
import { lastOutput, withheldFrom } from '../commander/baselines.ts';
import { runnerAt } from '../commander/head-runs.ts';
import { sandboxOf } from '../commander/sandbox-proofs.ts';
import type { EffectScope } from '../host/effects.ts';
import type { Jobs } from '../ports/jobs.ts';
import { SETUP_FAILED, type Worker } from '../ports/worker.ts';
import { createChecker } from '../proving/checker.ts';
import { gateCheck, heldOutFolders } from '../proving/checks.ts';
import { createOutcomeLog } from '../proving/outcome-log.ts';
import type { EvidenceFolder } from '../records/evidence.ts';
import type { CampaignExtras } from '../records/settings.ts';
import { short } from './moved-base.ts';
import type { PlannedSequel } from './sequel.ts';

interface Tools {
  worker: Worker;
  evidence: EvidenceFolder;
  jobs: Pick<Jobs, 'endAll'>;
  extras: CampaignExtras;
}

/** It runs before the rebase is stored, so a refusal leaves the campaign complete where it was. */
export async function requireGreenNewBase(tools: Tools, planned: PlannedSequel, signal: AbortSignal): Promise<void> {
  const { jobs, evidence, extras } = tools;
  // Those of a try that was killed are of no use, and no saved run will end those of this one.
  const endJobs = (): Promise<void> => jobs.endAll(evidence.pathOf(''));
  await endJobs();
  try {
    await runGate(tools, planned, signal);
  } catch (error) {
    await endJobs();
    // A run that was stopped by now ends without storing anything.
    if (!signal.aborted) throw error;
  }
  extras.provenSandbox = sandboxOf(extras.settings);
}

async function runGate({ worker, evidence, extras }: Tools, { frozen, head }: PlannedSequel, signal: AbortSignal) {
  const { id, baseId = id } = extras.settings;
  // A log of its own: once the user has mended the cause, these red runs must not make the gate look flaky.
  const tools = { checker: createChecker(worker, evidence), outcomes: createOutcomeLog(evidence, baseId) };
  // Test runs use only the signal of their scope.
  const atBase = runnerAt(tools, head, heldOutFolders(frozen), { signal } as EffectScope);
  const gate = gateCheck(frozen.plan);
  const { run: sampled, flakiness = '' } = await atBase.sample(gate);
  if (sampled.status === 'GREEN') return;
  const run = flakiness ? sampled : await atBase.run(gate, { explains: 'fully' });
  const [what, command] =
    run.reason === SETUP_FAILED ? ['The setup command fails', frozen.plan.setup] : ['The gate is red', gate.command];
  throw new CampaignError(
    'RED_BASELINE',
    `${what} at the new base, ${short(head.commit)}, before any checkpoint is replayed: ${command}\n${run.reason}\n${lastOutput(run)}\n${withheldFrom(run)}` +
      `Nothing was changed. Mend that commit, or rebase onto one that is green. The whole output is in ${evidence.pathOf(run.log)}`,
  );
}
