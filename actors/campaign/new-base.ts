import { withHeldSuite } from '../commander/held-suite.ts';
import { sandboxOf } from '../commander/sandbox-proofs.ts';
import type { EffectScope } from '../host/effects.ts';
import type { Jobs } from '../ports/jobs.ts';
import type { Worker } from '../ports/worker.ts';
import { createChecker } from '../proving/checker.ts';
import { createOutcomeLog } from '../proving/outcome-log.ts';
import type { CampaignExtras } from '../records/settings.ts';
import { short } from './moved-base.ts';
import type { PlannedSequel } from './sequel.ts';
import { checkUnstored, type GatingTools, gateHead } from './unstored-checks.ts';

interface Tools extends Pick<GatingTools, 'evidence' | 'vault' | 'repository'> {
  worker: Worker;
  jobs: Pick<Jobs, 'endAll'>;
  extras: CampaignExtras;
}

const FOR_A_FRESH_PLAN = /The gate must be green before the campaign starts\..*/s;

/** Gives the rebase with what the new base showed. A run that was stopped by now ends without storing anything. */
export async function provenNewBase(
  { worker, jobs, extras, ...stores }: Tools,
  planned: PlannedSequel,
  scope: EffectScope,
): Promise<PlannedSequel> {
  const { evidence } = stores;
  const { settings } = extras;
  // Runs of its own: once the user has mended the cause, these red ones must not make the gate look flaky.
  const outcomes = createOutcomeLog(evidence, settings.id, settings.baseId);
  const tools = { ...stores, settings, outcomes, checker: createChecker(worker, evidence) };
  const reword = (refusal: string): string =>
    `${refusal
      .replace(/at the base(?: commit)?/, `at the new base, ${short(planned.head.commit)}`)
      .replace(FOR_A_FRESH_PLAN, '')
      .trimEnd()}\nNothing was changed. Mend that commit, or rebase onto one that is green.`;
  async function prove(): Promise<PlannedSequel> {
    const { warnings } = await gateHead(tools, planned.frozen, planned.head, scope, reword);
    const { frozen, notes } = await withHeldSuite(tools, planned.frozen, scope);
    extras.provenSandbox = sandboxOf(settings);
    return { ...planned, frozen, notes: [...planned.notes, ...warnings, ...notes] };
  }
  return (await checkUnstored(() => jobs.endAll(evidence.pathOf('')), scope.signal, prove)) ?? planned;
}
