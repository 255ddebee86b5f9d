import assert from 'node:assert/strict';
import { test } from 'vitest';
import { armMachine } from '../../../machines/succession/arm-machine.ts';
import { prove } from '../../support/graph.js';
import { generations } from './arm-law.js';

const MOST_RUNS = 3;

const outcomes = ({ run }) => [
  { decision: 'minted', successor: { generation: run.generation + 1, parent: run.id, state: 'state' } },
  ...['closed', 'deferred', 'paused', 'exhausted'].map((decision) => ({ decision, successor: null })),
];

test('on every path an arm dispatches exactly what was minted or deferred, and one unpause lifts one pause', () => {
  prove(armMachine, {
    transitions: new URL('arm-transitions.txt', import.meta.url),
    law: generations,
    inputs: [{ arm: 'search', objective: 'Find it', generations: 10 }],
    effects: {
      runGeneration: ({ id, generation }, { context }) => (context.runCount < MOST_RUNS ? [{ id, generation }] : []),
      succession: outcomes,
    },
    events: ({ value }) =>
      [false, true].map((unpause) => ({
        type: 'resume',
        objective: `Reworded while ${value}`,
        generations: 20,
        unpause,
      })),
    serialize: ({ context }) => [context.runCount, context.next.generation, context.unpause],
    check({ snapshots }) {
      for (const snapshot of snapshots) {
        const isIdle = snapshot.status === 'active' && !Object.values(snapshot.children).some(Boolean);
        assert.equal(snapshot.hasTag('waiting'), isIdle, 'An arm says that it waits exactly when nothing runs.');
      }
    },
  });
});
