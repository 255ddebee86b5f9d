import { assertEvent, assign, emit, enqueueActions, setup } from 'xstate';
import { effect, reporter } from '../effects.ts';
import { withUnsettledSetAside } from '../proving/findings.ts';
import { provingEffects, provingGuards, type Recorded, settlementsOf } from '../proving/setup.ts';
import { hasFinding, isBeyondRepair, isSound, mayForgoRepair, type Work } from '../proving/work.ts';
import type { Place } from '../round/result.ts';
import { commanderFolder } from '../state-folder.ts';
import type { SettledRun } from '../succession/frontier.ts';
import { successionMachine } from '../succession/machine.ts';
import { supervisorMachine } from '../supervisor/machine.ts';
import type { SquadOutcome } from '../supervisor/progress.ts';
import { type Grant, withYesUsed } from './choices.ts';
import {
  type Barrier,
  barrierPlace,
  type CommanderContext,
  type CommanderInput,
  generationsOf,
  type Head,
  type PhaseFacts,
  type PlanFacts,
  planOf,
  type Wait,
} from './context.ts';
import { commandWithout } from './dismissals.ts';
import type { CampaignEvent } from './events.ts';
import type * as Protocol from './protocol.ts';
import { afterSquad, hasFreeSlot, isOwedTurn, type Squad, type Wave } from './wave.ts';

/** The commander has no successor to try again, so it is given one round more than a squad. */
const MOST_IDLE_ROUNDS = 2;

const squadId = (lineage: string): string => `squad.${lineage}`;
const dismissalId = (lineage: string): string => `squad.${lineage}/culled`;
const withWave = ({ barrier }: CommanderContext, wave: Wave): Pick<CommanderContext, 'barrier'> => ({
  barrier: { ...barrier, wave },
});
/** The next effect gets a new evidence folder. */
const afterEffect = (barrier: Barrier, change: Partial<Barrier>): Pick<CommanderContext, 'barrier'> => ({
  barrier: { ...barrier, ...change, serial: barrier.serial + 1 },
});
const placeOf = ({ barrier }: CommanderContext, { lineage, generation }: Omit<Squad, 'progress'>): Place => ({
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
    validatePlan: effect<Protocol.PhaseInput, PlanFacts>(),
    openPhase: effect<Protocol.PhaseInput, Protocol.OpenedPhase>(),
    keepWork: effect<Protocol.KeepingInput, Protocol.KeptPhases>(),
    rescoreWork: effect<Protocol.RescoringInput, Protocol.Rescored>(),
    splitPhase: effect<Protocol.PhaseInput, Protocol.Revision>(),
    adoptHarness: effect<Protocol.HarnessInput, Protocol.HarnessChoice>(),
    watchSquads: reporter<{ contractRef: string }>(),
    dismissSquad: effect<{ place: Place; reason: string }, SquadOutcome>(),
    describeRun: effect<SquadOutcome, { arm: string; objective: string; run: SettledRun }>(),
    retestFinalists: effect<Protocol.FinalistsInput, Protocol.Screening>(),
    crossCheckFinalists: effect<Protocol.CrossCheckInput, Protocol.Screening>(),
    chooseWinner: effect<Protocol.FinalistsInput, Protocol.Choice>(),
    createCheckpoint: effect<Protocol.CheckpointInput, { head: Head; pending: string | null }>(),
    revisePlan: effect<Protocol.RevisionInput, PlanFacts>(),
    openFinalization: effect<Protocol.PhaseInput, PhaseFacts>(),
    openRevision: effect<Protocol.PhaseInput, PhaseFacts>(),
    openReplay: effect<Protocol.ReplayInput, Protocol.OpenedReplay>(),
    pushCheckpoints: effect<{ planRef: string; grants: Grant[] }, { pending: string | null }>(),
  },
  guards: provingGuards<CommanderContext>(
    ({ barrier }) => barrier.work,
    (context) => planOf(context).limits.repairs,
  ),
}).extend({
  guards: {
    hasPlan: ({ context }) => context.planRef !== null,
    isEdited: ({ context }) => context.plan !== null && !context.isSequel,
    hasKeptWork: ({ context }, phase: string | null) => context.kept?.[commanderFolder(phase)] !== undefined,
    goesOnAt: (_, { next, at }: Record<'next' | 'at', Protocol.Rescored['next']>) => next === at,
    isApproved: ({ context }) => !context.needsApproval || context.choices.approve !== undefined,
    hasGrant: ({ context }, grant: Grant) => context.choices.allow.includes(grant),
    isLastPhaseDone: ({ context }) => context.phaseIndex >= planOf(context).phaseCount,
    isAlreadyMet: (_, opened: Protocol.OpenedPhase) => opened.isAlreadyMet,
    cannotFitWindow: ({ context }, opened: Protocol.OpenedPhase) =>
      !opened.fitsWindow && context.phaseIndex >= context.splitThrough,
    needsHarness: (_, opened: Protocol.OpenedPhase) => opened.phase.needsHarness,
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
    isSquadOwedTurn: ({ context: { barrier } }) => hasFreeSlot(barrier.wave) && barrier.wave.queue.some(isOwedTurn),
    isStopGuardTripped: ({ context }) => context.barrier.wave.held.some(({ isPaused }) => isPaused),
    isCutByBudget: ({ context }) => context.barrier.wave.cutBy !== null,
    hasDeferredRun: ({ context }) => context.barrier.wave.deferred.length > 0,
    isNoFinalistLeft: (_, screening: Protocol.Screening) => screening.salvage !== null,
    wantsSynthesis: ({ context }) => context.barrier.synthesis !== null,
    isBroken: ({ context: { barrier } }) => !isSound(barrier.work) || hasFinding(barrier.work, 'upheld'),
    isBeyondRepair: ({ context }) =>
      isBeyondRepair(context.barrier.work, context.barrier.work.repairs >= planOf(context).limits.repairs),
    mayForgoRepair: ({ context }) => mayForgoRepair(context.barrier.work),
    isStalled: ({ context: { barrier } }) =>
      !isSound(barrier.work) && (barrier.work.idleRounds ?? 0) >= MOST_IDLE_ROUNDS,
    wantsAdvisors: ({ context: { barrier } }) => barrier.phase.wantsAdvisors && barrier.work.refutation === null,
    isPending: (_, cause: string | null) => cause !== null,
    isFinalization: ({ context }) => context.barrier.phase.id === null,
    isSequel: ({ context }) => context.isSequel === true,
    isReplaying: ({ context: { replay } }) => replay !== undefined && replay.done < replay.count,
    waitedAt: ({ context }, state: Wait['resumeAt']) => context.wait?.resumeAt === state,
  },
  actions: {
    announce: emit((_, event: CampaignEvent) => event),
    record: enqueueActions(({ context, enqueue }, { change }: Recorded<Work>) => {
      const work = { ...context.barrier.work, ...change };
      for (const settlement of settlementsOf(context.barrier.work, work, barrierPlace(context)))
        enqueue.emit(settlement);
      enqueue.assign(afterEffect(context.barrier, { work }));
    }),
    recordBarrier: assign(({ context }, change: Partial<Barrier>) => afterEffect(context.barrier, change)),
    setFindingsAside: enqueueActions(({ context, enqueue }) => {
      const work = withUnsettledSetAside(context.barrier.work);
      for (const settlement of settlementsOf(context.barrier.work, work, barrierPlace(context)))
        enqueue.emit(settlement);
      enqueue.assign({ barrier: { ...context.barrier, work } });
    }),
    dismissFindings: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, 'DISMISS');
      enqueue.assign(commandWithout(context, event.findings));
      for (const { lineage, isCulled } of context.barrier.wave.active)
        if (!isCulled) enqueue.sendTo(squadId(lineage), event);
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
              work: { ...barrier.work, repairs: 0, idleRounds: 0, gate: null },
            },
          }
        : {},
    ),
    authorize: assign(({ context, event }) => {
      assertEvent(event, 'AUTHORIZE');
      const { choices } = event;
      // A yes that is kept for later would approve commands that the user has never seen.
      const isPlanWaiting = context.needsApproval && context.plan !== null;
      return { choices: isPlanWaiting ? choices : withYesUsed(choices) };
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
      const isLastGeneration = generation + 1 >= generationsOf(context);
      const input = {
        contractRef: phase.contractRef,
        place,
        limits: planOf(context).limits,
        progress,
        isLastGeneration,
      };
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
      const input = { place: placeOf(context, running), reason };
      enqueue.spawnChild('dismissSquad', { id: dismissalId(lineage), input });
    }),
    cullQueuedSquads: enqueueActions(({ context, enqueue }) => {
      const reason = 'The total budget was spent before its turn, and the wave has a winner.';
      for (const squad of context.barrier.wave.queue) {
        enqueue.emit({ type: 'squad.ended', place: placeOf(context, squad), status: 'culled', reason, report: null });
      }
    }),
  },
});
