import type { RoundOutcome } from '../round/spec.ts';
import { type Barrier, type CommanderContext, type Wait, waitForBudget } from './context.ts';

export type Done<Output> = { context: CommanderContext; event: { output: Output } };

export const outputOf = <Output>({ event }: Done<Output>): Output => event.output;

/** The action that takes in a finished effect. */
export const record = <Output>(change: (output: Output, barrier: Barrier) => Partial<Barrier>) =>
  ({ type: 'record', params: ({ context, event }: Done<Output>) => change(event.output, context.barrier) }) as const;

/** The transition that hands the campaign back to the user. */
export const waitFor = <Args extends { context: CommanderContext }>(wait: (args: Args) => Wait) =>
  ({ target: '#commander.waiting', actions: { type: 'wait', params: wait } }) as const;

export const waitIfOverBudget = (resumeAt: Wait['resumeAt']) =>
  ({
    guard: { type: 'isOverBudget', params: outputOf<RoundOutcome> },
    ...waitFor(({ event }: Done<RoundOutcome>) => waitForBudget(event.output.refusedBy, resumeAt)),
  }) as const;
