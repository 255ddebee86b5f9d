import { expect, test } from 'vitest';
import { assign, setup } from 'xstate';
import { effect } from '../../machines/effects.ts';
import { prove } from './graph.js';

const retrying = setup({
  actors: { attempt: effect() },
  guards: { passed: ({ event }) => event.output, mayRetry: ({ context }) => context.tries < context.cap },
}).createMachine({
  id: 'retrying',
  context: ({ input }) => ({ cap: input, tries: 0 }),
  initial: 'trying',
  on: { ping: {} },
  states: {
    trying: {
      entry: assign({ tries: ({ context }) => context.tries + 1 }),
      invoke: {
        id: 'attempt',
        src: 'attempt',
        input: ({ context }) => context.tries,
        onDone: [{ guard: 'passed', target: 'green' }, { target: 'weighing' }],
      },
    },
    weighing: { always: [{ guard: 'mayRetry', target: 'trying' }, { target: 'red' }] },
    green: { type: 'final' },
    red: { type: 'final' },
  },
});

const model = {
  inputs: [2],
  effects: { attempt: [true, false] },
  events: () => [{ type: 'ping' }],
  check() {},
  print() {},
};

test('every path reaches the check with its states and effects, and the totals are printed', () => {
  const lines = [];
  const endings = new Set();
  prove(retrying, {
    ...model,
    print: (line) => lines.push(line),
    check({ snapshot, states, effects }) {
      if (snapshot.status === 'done') endings.add(`${states.join(' ')}: ${effects.map(({ input }) => input)}`);
    },
  });
  expect([...endings].sort()).toEqual([
    'trying green: 1',
    'trying weighing trying green: 1,2',
    'trying weighing trying weighing red: 1,2',
  ]);
  expect(lines).toEqual(['retrying: 5 simple paths, 6 edges, 5 states, 5/5 transitions']);
});

test.each([
  ['a guard that never holds', { inputs: [1] }, 'retrying.weighing: always #1 [mayRetry] -> retrying.trying'],
  ['an event that is never sent', { events: () => [] }, 'retrying: ping #1 -> itself'],
  ['an effect with no samples', { effects: {} }, 'no outputs for the effect "attempt"'],
  ['a broken invariant', { check: ({ states }) => expect(states).not.toContain('red') }, /Path:.*"red"/s],
  ['a serialization that hides a counter', { serialize: () => null }, 'always #2 -> retrying.red'],
])('%s fails the proof', (_, change, message) => {
  expect(() => prove(retrying, { ...model, ...change })).toThrow(message);
});
