import { assign } from 'xstate';
import type { GateResult } from '../proving/work.ts';
import { barrierInput, type CommanderContext, pendingPush, planOf, type Wait } from './context.ts';
import type { NextStep } from './events.ts';
import { commanderSetup } from './setup.ts';
import { afterCheckpoint, type Done, waitFor } from './transitions.ts';

const PENDING = 'selected, pending checkpoint';

const pendingCheckpoint = ({ barrier }: CommanderContext, cause: string, nextStep: NextStep): Wait => ({
  status: 'pending-checkpoint',
  message: `${barrier.phase.id ?? 'The final result'}: ${PENDING}. ${cause}`,
  nextStep,
  resumeAt: 'checkpointing',
});

type Attempted = Done<{ pending: string | null }>;

const waitIfPending = (waitOf: (cause: string, context: CommanderContext) => Wait) =>
  ({
    guard: { type: 'isPending', params: ({ event }: Attempted) => event.output.pending },
    ...waitFor(({ context, event }: Attempted) => waitOf(event.output.pending ?? '', context)),
  }) as const;

/** Commits the tree that was gated, once the user allows it. */
export const checkpointStates = commanderSetup.createStateConfig({
  initial: 'deciding',
  states: {
    deciding: {
      always: [
        { guard: { type: 'hasGrant', params: 'commit' }, target: 'committing' },
        waitFor(({ context }) =>
          pendingCheckpoint(context, 'Its gate is green, but you have not allowed commits.', 'allow-commit'),
        ),
      ],
    },
    committing: {
      invoke: {
        id: 'checkpoint',
        src: 'createCheckpoint',
        input: ({ context }) => ({
          ...barrierInput(context, 'checkpoint'),
          parent: context.head,
          gate: context.barrier.work.gate as GateResult,
          champion: context.barrier.work.champion,
          findings: context.barrier.work.findings,
          grants: context.choices.allow,
        }),
        onDone: [
          waitIfPending((cause, context) => pendingCheckpoint(context, cause, 'resume')),
          {
            guard: 'isReplaying',
            target: '#commander.advancing',
            actions: assign(({ context, context: { replay }, event }) => ({
              ...afterCheckpoint(context, event.output.head),
              replay: replay && { ...replay, done: replay.done + 1 },
            })),
          },
          {
            guard: 'isFinalization',
            target: '#commander.pushing',
            actions: assign(({ context, event }) => afterCheckpoint(context, event.output.head)),
          },
          {
            target: '#commander.revising',
            actions: assign(({ context, event }) => ({
              ...afterCheckpoint(context, event.output.head),
              phaseIndex: context.phaseIndex + 1,
            })),
          },
        ],
      },
    },
  },
});

export const pushStates = commanderSetup.createStateConfig({
  initial: 'deciding',
  states: {
    deciding: {
      always: [{ guard: { type: 'hasGrant', params: 'push' }, target: 'sending' }, '#commander.complete'],
    },
    sending: {
      invoke: {
        id: 'push',
        src: 'pushCheckpoints',
        input: ({ context }) => ({ planRef: planOf(context).ref, grants: context.choices.allow }),
        onDone: [waitIfPending(pendingPush), '#commander.complete'],
      },
    },
  },
});
