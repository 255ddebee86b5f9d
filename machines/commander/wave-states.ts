import { type SettledRun, UNMOVED_LIMIT } from '../succession/frontier.ts';
import type { SquadOutcome } from '../supervisor/progress.ts';
import { type CommanderContext, generationsOf, type Wait, waitForBudget } from './context.ts';
import { commanderSetup } from './setup.ts';
import { waitFor } from './transitions.ts';
import { afterGrading, requeueCutSquads } from './wave.ts';

type WithContext = { context: CommanderContext };
type Described = { output: { arm: string; objective: string; run: SettledRun } };

const budgetWait = ({ context }: WithContext): Wait => waitForBudget(context.barrier.wave.cutBy, 'wave');

/** How the last generation of each held lineage ended. An SL's own words may be in it, so each is one line. */
const heldReasons = ({ context }: WithContext): string =>
  context.barrier.wave.held
    .map(({ outcome: { place, reason } }) => `\n  ${place.phase}/${place.lineage}: ${reason.replace(/\s+/g, ' ')}`)
    .join('');

function exhaustedWait(args: WithContext): Wait {
  const { phase, wave } = args.context.barrier;
  const ending = { status: 'not-achieved', resumeAt: 'wave' } as const;
  if (wave.held.length === 0) {
    const message = `Every lineage of ${phase.id} was culled. "campaign resume" starts them again.`;
    return { ...ending, message, nextStep: 'resume' };
  }
  const message = `The limit on generations is reached in phase ${phase.id}.${heldReasons(args)}\n"campaign resume --generations N" goes on with a higher limit.`;
  return { ...ending, message, nextStep: 'raise-generations' };
}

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
        { guard: 'isSquadOwedTurn', target: 'running' },
        {
          guard: 'isStopGuardTripped',
          ...waitFor((args) => ({
            status: 'paused',
            message: `The campaign is paused, since ${UNMOVED_LIMIT} generations in a row got no further.${heldReasons(args)}\n"campaign resume --unpause" tries again.`,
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
            message: `Units asked a question or made no usable change in ${barrier.wave.deferred.map(({ lineage }) => `${barrier.phase.id}/${lineage}`).join(', ')}, so no further fleet is paid. "campaign resume" tries the same task again.`,
            nextStep: 'resume',
            resumeAt: 'wave',
          })),
        },
        waitFor(exhaustedWait),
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
