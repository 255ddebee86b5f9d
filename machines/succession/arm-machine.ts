import { assign, enqueueActions, setup } from 'xstate';
import { effect } from '../effects.ts';
import type { SuccessionOutput } from './decision.ts';
import type { SettledRun, Successor } from './frontier.ts';
import { successionMachine } from './machine.ts';

export interface ArmInput {
  arm: string;
  objective: string;
  generations: number;
}

export interface Dispatch {
  /** The same after a restart, and new after a deferral. */
  id: string;
  generation: number;
  /** Null for generation 0. */
  successor: Successor | null;
}

export interface ArmContext extends ArmInput {
  next: Dispatch;
  runCount: number;
  settled: SettledRun | null;
  outcome: SuccessionOutput | null;
  unpause: boolean;
}

export type ArmSettled = { type: 'arm.settled'; run: string; generation: number } & SuccessionOutput;

type Resume = { type: 'resume'; objective: string; generations: number; unpause: boolean };

const dispatch = (runCount: number, successor: Successor | null): Pick<ArmContext, 'next' | 'runCount'> => ({
  runCount: runCount + 1,
  next: { id: `run-${runCount + 1}`, generation: successor?.generation ?? 0, successor },
});

/** One question, run generation after generation until it closes or waits for its embedder. */
export const armMachine = setup({
  types: {} as { context: ArmContext; input: ArmInput; events: Resume; emitted: ArmSettled },
  actors: {
    runGeneration: effect<Dispatch, SettledRun>(),
    succession: successionMachine,
  },
  guards: {
    isMinted: ({ context }) => context.outcome?.decision === 'minted',
    isClosed: ({ context }) => context.outcome?.decision === 'closed',
    isDeferred: ({ context }) => context.outcome?.decision === 'deferred',
  },
  actions: {
    announceOutcome: enqueueActions(({ context: { next, outcome }, enqueue }) => {
      if (outcome) enqueue.emit({ type: 'arm.settled', run: next.id, generation: next.generation, ...outcome });
    }),
    adoptSettings: assign(({ event }) => ({ objective: event.objective, generations: event.generations })),
    adoptUnpause: assign({ unpause: ({ event }) => event.unpause }),
    dispatchSuccessor: assign(({ context }) => dispatch(context.runCount, context.outcome?.successor ?? null)),
    dispatchAgain: assign(({ context }) => dispatch(context.runCount, context.next.successor)),
  },
}).createMachine({
  id: 'arm',
  context: ({ input }) => ({ ...input, ...dispatch(0, null), settled: null, outcome: null, unpause: false }),
  initial: 'running',
  states: {
    running: {
      invoke: {
        id: 'runGeneration',
        src: 'runGeneration',
        input: ({ context }) => context.next,
        onDone: { target: 'settling', actions: assign({ settled: ({ event }) => event.output }) },
      },
      on: { resume: { actions: 'adoptSettings' } },
    },
    settling: {
      invoke: {
        id: 'succession',
        src: 'succession',
        input: ({ context: { arm, objective, settled, generations, unpause } }) => {
          return { arm, objective, run: settled as SettledRun, wanted: true, generations, unpause };
        },
        onDone: { target: 'following', actions: assign(({ event }) => ({ outcome: event.output, unpause: false })) },
      },
      // Succession starts over, since a reference may have stopped resolving meanwhile.
      on: { resume: { target: 'settling', reenter: true, actions: 'adoptSettings' } },
    },
    following: {
      entry: 'announceOutcome',
      always: [
        { guard: 'isMinted', target: 'running', actions: 'dispatchSuccessor' },
        { guard: 'isClosed', target: 'closed' },
        { guard: 'isDeferred', target: 'deferred' },
        { target: 'held' },
      ],
    },
    deferred: {
      tags: 'waiting',
      on: { resume: { target: 'running', actions: ['adoptSettings', 'dispatchAgain'] } },
    },
    held: {
      description: 'Paused by the stop-guard, or out of generations.',
      tags: 'waiting',
      on: { resume: { target: 'settling', actions: ['adoptSettings', 'adoptUnpause'] } },
    },
    closed: { type: 'final' },
  },
});
