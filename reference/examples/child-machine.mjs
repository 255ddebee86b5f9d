// Invokes a campaign as a child of another machine, whose inspector sees the whole actor tree.
import { campaignActor } from 'coding-campaign';
import { createActor, setup, toPromise } from 'xstate';
import { scratchProject } from './scratch-project.mjs';

const release = setup({ actors: { campaign: campaignActor } }).createMachine({
  initial: 'building',
  states: {
    building: {
      invoke: {
        src: 'campaign',
        input: { ...scratchProject(), allow: ['commit'] },
        onDone: [{ guard: ({ event }) => event.output.status === 'complete', target: 'built' }, 'needsAttention'],
        onError: 'needsAttention',
      },
      on: { 'checkpoint.created': { actions: ({ event }) => console.log('checkpoint', event.commit) } },
    },
    built: { type: 'final' },
    needsAttention: { type: 'final' },
  },
});

const machines = new Set();
const actor = createActor(release, { inspect: ({ actorRef }) => machines.add(actorRef.logic?.id) }).start();
await toPromise(actor);
console.log('inspected:', [...machines].filter(Boolean).join(' '));
console.log(actor.getSnapshot().value);
