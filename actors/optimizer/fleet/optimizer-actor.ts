import { optimizerMachine, type Proposals } from '../../../machines/optimizer/machine.ts';
import type { AttemptVerdict } from '../../../machines/optimizer/verdict.ts';
import type { Models } from '../../../machines/round/roster.ts';
import type { RoundSpec } from '../../../machines/round/spec.ts';
import { reachModels } from '../../agents/caller.ts';
import { createRoundActor } from '../../round/round-actor.ts';
import { beginAttempt, pendingAttempt, reconcile, recordAttempt } from '../attempt.ts';
import { completeCampaign, type LifecycleMode } from '../completion.ts';
import { statusOf } from '../ledger.ts';
import { moveScope } from '../retention.ts';
import { assertAtCheckpoint, currentScope } from '../source.ts';
import { createOptimizeContest } from './contest.ts';
import type { Fleet, OptimizeTask } from './fleet.ts';
import { measureCandidates } from './measuring.ts';
import { prepareRound } from './preparing.ts';

/** The optimizer machine with its effects. */
export function createOptimizerActor(
  fleet: Fleet,
  { models, explores, mode }: { models: Models; explores: boolean; mode: LifecycleMode },
): typeof optimizerMachine {
  const { effects, worker, evidence } = fleet;
  const { caller, confirmUnits } = reachModels(worker, evidence, effects, models);
  const contest = createOptimizeContest(fleet);
  return optimizerMachine.provide({
    actors: {
      verifyLedger: effects.task(async (_: undefined) => {
        const ledger = fleet.ledger();
        // A fleet's attempt is still pending here only if the snapshot was lost, and its finished jobs are adopted.
        await (ledger.pending ? assertAtCheckpoint(ledger) : reconcile(ledger));
        const { next_iteration: iteration, remaining_iterations: remaining } = statusOf(ledger);
        const hasKept = !ledger.pending && ledger.records.some(({ decision }) => decision === 'kept');
        return { iteration, remaining, hasKept, explores };
      }),

      prepareRound: effects.task<undefined, RoundSpec>(async (_, scope) => {
        const spec = await prepareRound(fleet, scope);
        await confirmUnits(scope);
        return spec;
      }),

      beginAttempt: effects.task(async (_: RoundSpec, scope) => {
        await scope.mayLaunch();
        const ledger = fleet.ledger();
        const { attempts, best } = ledger.checkpoint;
        if (!ledger.pending) await beginAttempt(ledger, 'Each unit of a fleet tries one idea of its own.', 'fleet');
        effects.announce({
          type: 'attempt.started',
          iteration: attempts + 1,
          budget: ledger.frozen.config.max_iterations,
          best,
        });
      }),

      round: createRoundActor({ effects, evidence, worker, caller, models, contestOf: () => contest }),

      measureCandidates: effects.task(({ spec, ranking }: Proposals, scope) =>
        measureCandidates(fleet, spec as RoundSpec<OptimizeTask>, ranking, scope),
      ),

      applyWinner: effects.task(async ({ candidate }: AttemptVerdict) => {
        const ledger = fleet.ledger();
        await currentScope(ledger);
        moveScope(ledger, pendingAttempt(ledger).scope, candidate);
      }),

      recordAttempt: effects.task(async (verdict: AttemptVerdict) => {
        const { record } = await recordAttempt(fleet.ledger(), verdict);
        effects.announce({ type: 'attempt.recorded', record });
      }),

      completeCampaign: effects.task(async (_: undefined) => {
        await completeCampaign(fleet.ledger(), mode);
      }),
    },
  });
}
