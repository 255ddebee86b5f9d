import { assign } from 'xstate';
import { commanderFolder } from '../state-folder.ts';
import { type CommanderContext, planOf } from './context.ts';
import type { Rescored } from './protocol.ts';
import { commanderSetup } from './setup.ts';
import { type Done, phaseInput } from './transitions.ts';

const folderOf = ({ barrier }: CommanderContext): string => commanderFolder(barrier.phase.id);

const goesOnAt = (at: Rescored['next']) =>
  ({ type: 'goesOnAt', params: ({ event }: Done<Rescored>) => ({ next: event.output.next, at }) }) as const;

function scored(context: CommanderContext, { barrier }: Rescored): Partial<CommanderContext> {
  const { [folderOf(context)]: _, ...kept } = context.kept ?? {};
  return { barrier, kept };
}

/** After an edit: waits for the units that were still writing code, and lists all that the open phase had paid for. */
export const keepingState = commanderSetup.createStateConfig({
  invoke: {
    id: 'keep',
    src: 'keepWork',
    input: ({ context }) => ({ ...phaseInput({ context }), leftRef: context.leftRef, kept: context.kept ?? {} }),
    onDone: { target: 'advancing', actions: assign(({ event }) => ({ kept: event.output, leftRef: undefined })) },
  },
});

/** A phase that opens again is held to its new contract, and starts from the best of its kept work. */
export const rescoringState = commanderSetup.createStateConfig({
  invoke: {
    id: 'rescore',
    src: 'rescoreWork',
    input: ({ context }) => ({
      keptRef: context.kept?.[folderOf(context)] ?? '',
      barrier: context.barrier,
      headTree: context.head.tree,
      clock: planOf(context).limits.clock,
    }),
    onDone: [
      // The code stays kept until there is a harness to score it.
      {
        guard: goesOnAt('harness'),
        target: 'harness',
        actions: assign({ barrier: ({ event }) => event.output.barrier }),
      },
      {
        guard: goesOnAt('wave'),
        target: 'wave',
        actions: assign(({ context, event }) => scored(context, event.output)),
      },
      { target: 'proving', actions: assign(({ context, event }) => scored(context, event.output)) },
    ],
  },
});
