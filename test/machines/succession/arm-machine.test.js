import assert from 'node:assert/strict';
import { test } from 'vitest';
import { armMachine } from '../../../machines/succession/arm-machine.ts';
import { prove } from '../../support/graph.js';

const MOST_RUNS = 3;

const outcomes = ({ run }) => [
  { decision: 'minted', successor: { generation: run.generation + 1, parent: run.id, state: 'state' } },
  ...['closed', 'deferred', 'paused', 'exhausted'].map((decision) => ({ decision, successor: null })),
];

test('on every path an arm dispatches only what was minted or deferred, and one unpause lifts one pause', () => {
  prove(armMachine, {
    inputs: [{ arm: 'search', objective: 'Find it', generations: 10 }],
    effects: {
      runGeneration: ({ id, generation }, { context }) => (context.runCount < MOST_RUNS ? [{ id, generation }] : []),
      succession: outcomes,
    },
    events: () => [false, true].map((unpause) => ({ type: 'resume', objective: 'Find it', generations: 10, unpause })),
    serialize: ({ context }) => [context.runCount, context.next.generation, context.unpause],
    check({ log }) {
      const ids = new Set();
      let owed = 0;
      let running;
      let isHeld = false;
      let mayLift = false;
      for (const { event, effect, input } of log) {
        if (effect === 'runGeneration') {
          assert.equal(input.generation, owed);
          assert(!ids.has(input.id));
          ids.add(input.id);
          [running, owed] = [input, undefined];
        } else if (effect === 'succession') {
          assert.deepEqual([input.run.id, input.unpause], [running.id, mayLift]);
        } else if (event?.type === 'resume' && isHeld) {
          [isHeld, mayLift] = [false, event.unpause];
        } else if (event?.actorId === 'succession') {
          const { decision } = event.output;
          owed = { minted: running.generation + 1, deferred: running.generation }[decision];
          [isHeld, mayLift] = [['paused', 'exhausted'].includes(decision), false];
        }
      }
    },
  });
});
