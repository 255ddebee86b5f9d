import { assertEvent, assign, emit, enqueueActions, setup } from 'xstate';
import { effect, reporter } from '../effects.ts';
import type { CampaignEvent, Grant } from '../events.ts';
import type { Place } from '../round/result.ts';
import type { RoundOutcome } from '../round/spec.ts';
import type { SettledRun } from '../succession/frontier.ts';
import { successionMachine } from '../succession/machine.ts';
import { supervisorMachine } from '../supervisor/machine.ts';
import type { SquadOutcome } from '../supervisor/progress.ts';
import { provingEffects } from '../supervisor/setup.ts';
import { currentGate, hasFinding, hasGreen } from '../supervisor/work.ts';
import {
  type Barrier,
  type CommanderContext,
  type CommanderInput,
  type Head,
  type PhaseFacts,
  type PlanFacts,
  planOf,
  type Wait,
} from './context.ts';
import type * as Protocol from './protocol.ts';
import { afterSquad, hasFreeSlot, type Wave } from './wave.ts';

const squadId = (lineage: string): string => `squad.${lineage}`;
const dismissalId = (lineage: string): string => `squad.${lineage}/culled`;
const withWave = ({ barrier }: CommanderContext, wave: Wave): Pick<CommanderContext, 'barrier'> => ({
  barrier: { ...barrier, wave },
});
const placeOf = (
  { barrier }: CommanderContext,
  { lineage, generation }: { lineage: string; generation: number },
): Place => ({
  phase: barrier.phase.id ?? '',
  lineage,
  generation,
});

export const commanderSetup = setup({
  types: {
    emitted: {} as CampaignEvent,
    context: {} as CommanderContext,
    events: {} as Protocol.CommanderEvent,
    input: {} as CommanderInput,
  },
  actors: {
    ...provingEffects,
    supervisor: supervisorMachine,
    succession: successionMachine,
    proveBase: effect<null, Head>(),
    derivePlan: effect<Head, string>(),
    validatePlan: effect<Protocol.PlanErrand, PlanFacts>(),
    openPhase: effect<Protocol.PlanErrand, Protocol.OpenedPhase>(),
    splitPhase: effect<Protocol.PlanErrand, Protocol.Revision>(),
    adoptHarness: effect<Protocol.HarnessErrand, Protocol.HarnessChoice>(),
    watchSquads: reporter<{ contractRef: string }>(),
    dismissSquad: effect<{ place: Place; reason: string }, SquadOutcome>(),
    describeRun: effect<SquadOutcome, { arm: string; objective: string; run: SettledRun }>(),
    retestFinalists: effect<Protocol.ContenderErrand, Protocol.Screening>(),
    crossCheckFinalists: effect<Protocol.CrossCheckErrand, Protocol.Screening>(),
    chooseWinner: effect<Protocol.ContenderErrand, Protocol.Choice>(),
    createCheckpoint: effect<Protocol.CheckpointErrand, { head: Head; pending: string | null }>(),
    revisePlan: effect<Protocol.RevisionErrand, PlanFacts>(),
    openFinalization: effect<Protocol.PlanErrand, PhaseFacts>(),
    pushCheckpoints: effect<{ planRef: string; grants: Grant[] }, { pending: string | null }>(),
  },
  guards: {
    hasPlan: ({ context }) => context.planRef !== null,
    isApproved: ({ context }) => !context.needsApproval || context.authority.approval !== 'none',
    hasGrant: ({ context }, grant: Grant) => context.authority.grants.includes(grant),
    isLastPhaseDone: ({ context }) => context.phaseIndex >= planOf(context).phaseCount,
    isAlreadyMet: (_, opened: Protocol.OpenedPhase) => opened.isAlreadyMet,
    cannotFitWindow: ({ context }, opened: Protocol.OpenedPhase) =>
      !opened.fitsWindow && context.phaseIndex >= context.splitThrough,
    needsHarness: (_, opened: Protocol.OpenedPhase) => opened.phase.needsHarness,
    isOverBudget: (_, outcome: RoundOutcome) => outcome.refusedBy !== null,
    hasGreenReview: (_, outcome: RoundOutcome) => hasGreen(outcome),
    isHarnessPastRepairCap: ({ context }) => context.barrier.harness.failures > planOf(context).limits.repairs,
    hasValidHarness: ({ context }) => context.barrier.harness.candidates.length > 0,
    isHarnessRefuted: ({ context }) => context.barrier.harness.reviewRound !== null,
    isHarnessUpheld: (_, choice: Protocol.HarnessChoice) => 'contractRef' in choice,
    hasFreeSlot: ({ context }) => hasFreeSlot(context.barrier.wave),
    isEverySquadIn: ({ context }) => context.barrier.wave.active.length === 0,
    isWinnerAwaitingCutSquads: ({ context: { barrier } }) =>
      barrier.wave.finalists.length > 0 && barrier.wave.cutBy === 'window',
    isWinnerAwaitingQueue: ({ context: { barrier } }) => barrier.wave.finalists.length > 0 && hasFreeSlot(barrier.wave),
    hasUngradedRun: ({ context }) => context.barrier.wave.ungraded.length > 0,
    hasFinalist: ({ context }) => context.barrier.wave.finalists.length > 0,
    isStopGuardTripped: ({ context }) => context.barrier.wave.held.some(({ isPaused }) => isPaused),
    isCutByBudget: ({ context }) => context.barrier.wave.cutBy !== null,
    hasDeferredRun: ({ context }) => context.barrier.wave.deferred.length > 0,
    isNoFinalistLeft: (_, screening: Protocol.Screening) => screening.salvage !== null,
    wantsSynthesis: ({ context }) => context.barrier.synthesis !== null,
    hasOpenFinding: ({ context }) => hasFinding(context.barrier.work, 'open'),
    isBroken: ({ context: { barrier } }) =>
      !barrier.work.champion || hasFinding(barrier.work, 'upheld') || currentGate(barrier.work)?.green === false,
    isUnderRepairCap: ({ context }) => context.barrier.work.repairs < planOf(context).limits.repairs,
    wantsAdvisors: ({ context }) => context.barrier.advice === 'wanted',
    isGateGreen: ({ context }) => currentGate(context.barrier.work)?.green === true,
    isPending: (_, cause: string | null) => cause !== null,
    isFinalization: ({ context }) => context.barrier.phase.id === null,
    waitedAt: ({ context }, state: Wait['resumeAt']) => context.wait?.resumeAt === state,
  },
  actions: {
    announce: emit((_, event: CampaignEvent) => event),
    /** Takes in one finished effect. The next one gets a new evidence folder. */
    record: assign({
      barrier: ({ context: { barrier } }, change: Partial<Barrier>) => ({
        ...barrier,
        ...change,
        serial: barrier.serial + 1,
      }),
    }),
    changeWave: assign(({ context }, wave: Wave) => withWave(context, wave)),
    wait: assign({ wait: (_, wait: Wait) => wait }),
    /** Only a user who resumes a blocked barrier buys it more repairs; a new window does not. */
    renewRepairs: assign(({ context: { barrier, wait } }) =>
      wait?.isBlocked
        ? {
            barrier: {
              ...barrier,
              harness: { ...barrier.harness, failures: 0 },
              work: { ...barrier.work, repairs: 0, gate: null },
            },
          }
        : {},
    ),
    authorize: assign(({ context, event }) => {
      assertEvent(event, 'AUTHORIZE');
      const authority = { ...context.authority, ...event.authority };
      // A yes that is kept for later would approve commands that the user has never seen.
      const isPlanWaiting = context.needsApproval && context.plan !== null;
      if (authority.approval === 'once' && !isPlanWaiting) authority.approval = 'none';
      return { authority };
    }),
    launchSquad: enqueueActions(({ context, enqueue }) => {
      const { phase, wave } = context.barrier;
      const [squad, ...queue] = wave.queue;
      if (!squad) return;
      const { lineage, generation, progress } = squad;
      const place = placeOf(context, squad);
      enqueue.assign(
        withWave(context, { ...wave, queue, active: [...wave.active, { lineage, generation, isCulled: false }] }),
      );
      enqueue.emit({ type: 'squad.started', place });
      const input = { contractRef: phase.contractRef, place, limits: planOf(context).limits, progress };
      enqueue.spawnChild('supervisor', { id: squadId(lineage), input });
    }),
    releaseSquad: enqueueActions(({ context, event, enqueue }) => {
      const { output } = event as { output: SquadOutcome };
      enqueue.stopChild(squadId(output.place.lineage ?? ''));
      enqueue.stopChild(dismissalId(output.place.lineage ?? ''));
      enqueue.assign(withWave(context, afterSquad(context.barrier.wave, output)));
    }),
    /** The squad keeps its slot until its jobs have ended. */
    cullSquad: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, 'CULL');
      const { lineage, reason } = event;
      const { wave } = context.barrier;
      const running = wave.active.find((squad) => squad.lineage === lineage && !squad.isCulled);
      const queued = wave.queue.find((squad) => squad.lineage === lineage && !event.stalled);
      const active = wave.active.map((squad) => (squad === running ? { ...squad, isCulled: true } : squad));
      enqueue.assign(withWave(context, { ...wave, active, queue: wave.queue.filter((squad) => squad !== queued) }));
      if (queued)
        enqueue.emit({ type: 'squad.ended', place: placeOf(context, queued), status: 'culled', reason, report: null });
      if (!running) return;
      enqueue.stopChild(squadId(lineage));
      enqueue.spawnChild('dismissSquad', {
        id: dismissalId(lineage),
        input: { place: placeOf(context, running), reason },
      });
    }),
    cullQueuedSquads: enqueueActions(({ context, enqueue }) => {
      const reason = 'The total budget was spent before its turn, and the wave has a winner.';
      for (const squad of context.barrier.wave.queue) {
        enqueue.emit({ type: 'squad.ended', place: placeOf(context, squad), status: 'culled', reason, report: null });
      }
    }),
  },
});
