import { assign } from 'xstate';
import type { ReplayInput } from './protocol.ts';
import { barrierOfReplay } from './sequel.ts';
import { commanderSetup } from './setup.ts';
import { barrierWithWave, phaseInput } from './transitions.ts';

/** Opens the phase that a revision adds. */
export const extendingState = commanderSetup.createStateConfig({
  invoke: {
    id: 'extend',
    src: 'openRevision',
    input: phaseInput,
    onDone: { target: 'wave', actions: assign({ barrier: ({ event }) => barrierWithWave(event.output) }) },
  },
});

/** Merges the next commit of a rebase into the head. */
export const replayingState = commanderSetup.createStateConfig({
  invoke: {
    id: 'replay',
    src: 'openReplay',
    input: ({ context }) => ({ ...phaseInput({ context }), replay: context.replay }) as ReplayInput,
    onDone: { target: 'proving', actions: assign({ barrier: ({ event }) => barrierOfReplay(event.output) }) },
  },
});
