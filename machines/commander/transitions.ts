import { provingStatesOf } from '../proving/states.ts';
import type { RoundOutcome } from '../round/spec.ts';
import { type Barrier, barrierInput, type CommanderContext, planOf, type Wait, waitForBudget } from './context.ts';

export type Done<Output> = { context: CommanderContext; event: { output: Output } };

/** The action that takes in a finished effect. */
export const recordBarrier = <Output>(change: (output: Output, barrier: Barrier) => Partial<Barrier>) =>
  ({
    type: 'recordBarrier',
    params: ({ context, event }: Done<Output>) => change(event.output, context.barrier),
  }) as const;

/** The transition that hands the campaign back to the user. */
export const waitFor = <Args extends { context: CommanderContext }>(wait: (args: Args) => Wait) =>
  ({ target: '#commander.waiting', actions: { type: 'wait', params: wait } }) as const;

/** The proving states, for the part of the barrier that a spent budget is resumed at. */
export const sharedStates = (resumeAt: Wait['resumeAt']) =>
  provingStatesOf({
    workOf: ({ barrier }: CommanderContext) => barrier.work,
    inputOf: barrierInput,
    rulesOf: (context) => ({ clock: planOf(context).limits.clock, medianRule: context.barrier.phase.medianRule }),
    beforeRound: [],
    overBudget: waitFor(({ event }: Done<RoundOutcome>) => waitForBudget(event.output.refusedBy, resumeAt)),
  });
