import type { SettledRun } from '../succession/frontier.ts';
import type { SquadOutcome } from '../supervisor/progress.ts';
import { type CommanderContext, generationsOf, type Wait, waitForBudget } from './context.ts';
import { commanderSetup } from './setup.ts';
import { waitFor } from './transitions.ts';
import { afterGrading, requeueCutSquads } from './wave.ts';

type WithContext = { context: CommanderContext };
type Described = { output: { arm: string; objective: string; run: SettledRun } };

const budgetWait = ({ context }: WithContext): Wait => waitForBudget(context.barrier.wave.cutBy, 'wave');

const heldReasons = ({ context }: WithContext): string =>
  context.barrier.wave.held
    .map(({ outcome, reason }) => `\n  ${outcome.place.phase}/${outcome.place.lineage}: ${reason} ${outcome.reason}`)
    .join('');

/** The barrier: nothing is consolidated until every squad has reported or been culled. */
export const waveStates = commanderSetup.createStateConfig({
  initial: 'deciding',
  states: {
    deciding: {
      always: [
        {
          guard: 'isWinnerAwaitingCutSquads',
          target: '#commander.waiting',
          actions: [
            { type: 'changeWave', params: ({ context }) => requeueCutSquads(context.barrier.wave) },
            { type: 'wait', params: budgetWait },
          ],
        },
        { guard: 'isWinnerAwaitingQueue', target: 'running' },
        { guard: 'hasUngradedRun', target: 'describing' },
        { guard: 'hasFinalist', target: '#commander.consolidating', actions: 'cullQueuedSquads' },
        {
          guard: 'isStopGuardTripped',
          ...waitFor((args) => ({
            status: 'paused',
            message: `The stop-guard paused the campaign. Only --unpause lifts it.${heldReasons(args)}`,
            nextStep: 'unpause',
            resumeAt: 'wave',
          })),
        },
        { guard: 'isCutByBudget', ...waitFor(budgetWait) },
        { guard: 'hasFreeSlot', target: 'running' },
        {
          guard: 'hasDeferredRun',
          ...waitFor(({ context: { barrier } }) => ({
            status: 'deferred',
            message: `No candidate was captured in ${barrier.wave.deferred.map(({ lineage }) => `${barrier.phase.id}/${lineage}`).join(', ')}, so there is nothing to build on. Resuming runs the same generation again.`,
            nextStep: 'resume',
            resumeAt: 'wave',
          })),
        },
        waitFor((args) => ({
          status: 'not-achieved',
          message: `Every lineage of ${args.context.barrier.phase.id} was culled or has used its generations.${heldReasons(args)}`,
          nextStep: args.context.barrier.wave.held.length > 0 ? 'raise-generations' : 'resume',
          resumeAt: 'wave',
        })),
      ],
    },
    running: {
      entry: {
        type: 'announce',
        params: ({ context: { barrier } }) => ({
          type: 'wave.started',
          phase: barrier.phase.id ?? '',
          lineages: barrier.wave.queue.map(({ lineage }) => lineage),
        }),
      },
      invoke: {
        id: 'watch',
        src: 'watchSquads',
        input: ({ context }) => ({ contractRef: context.barrier.phase.contractRef }),
      },
      always: [
        { guard: 'hasFreeSlot', actions: 'launchSquad' },
        { guard: 'isEverySquadIn', target: 'deciding' },
      ],
      on: { 'xstate.done.actor.squad.*': { actions: 'releaseSquad' }, CULL: { actions: 'cullSquad' } },
    },
    describing: {
      invoke: {
        id: 'describe',
        src: 'describeRun',
        input: ({ context }) => context.barrier.wave.ungraded[0] as SquadOutcome,
        onDone: 'grading',
      },
    },
    grading: {
      invoke: {
        id: 'succession',
        src: 'succession',
        input: ({ context, event }) => ({
          ...(event as unknown as Described).output,
          wanted: context.barrier.wave.finalists.length === 0,
          generations: generationsOf(context),
          unpause: context.choices.unpause,
        }),
        onDone: {
          target: 'deciding',
          actions: [
            {
              type: 'announce',
              params: ({ context, event: { output } }) => ({
                type: 'arm.settled',
                arm: output.arm,
                grade: output.grade,
                decision: output.decision,
                generation: context.barrier.wave.ungraded[0]?.place.generation ?? 0,
                reason: output.reason,
              }),
            },
            { type: 'changeWave', params: ({ context, event }) => afterGrading(context.barrier.wave, event.output) },
          ],
        },
      },
    },
  },
});
