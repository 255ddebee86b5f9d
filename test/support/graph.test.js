import { expect, test } from 'vitest';
import { assign, setup } from 'xstate';
import { effect } from '../../machines/effects.ts';
import { prove } from './graph.js';
import { call, nextEvent } from './law.js';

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

const transitions = `
  *: ping # It changes nothing.

  trying: done(attempt) [passed] -> green
  trying: done(attempt) -> weighing
  weighing: always [mayRetry] -> trying
  weighing: always -> red`;

const model = {
  transitions,
  inputs: [2],
  effects: { attempt: [true, false] },
  events: () => [{ type: 'ping' }],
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
  expect(lines).toEqual(['retrying: 5 simple paths, 6 edges, 5 states, 5/5 listed transitions']);
});

const reordered = transitions.replace(/(.*mayRetry.*)\n(.*)/, '$2\n$1');

test.each([
  ['a guard that never holds', { inputs: [1] }, 'takes:\nweighing: always [mayRetry] -> trying'],
  ['an event that is never sent', { events: () => [] }, 'takes:\n*: ping'],
  ['an effect with no samples', { effects: {} }, 'no outputs for the effect "attempt"'],
  ['a broken invariant', { check: ({ states }) => expect(states).not.toContain('red') }, /Path:.*"red"/s],
  ['a serialization that hides a counter', { serialize: () => null }, 'takes:\nweighing: always -> red'],
  [
    'a deleted transition',
    { transitions: `${transitions}\nred: ping -> green` },
    /green\nbut the machine has\n +nothing/,
  ],
  [
    'an added transition',
    { transitions: transitions.replace('*: ping', '') },
    /nothing\nbut the machine has\n +\*: ping/,
  ],
  ['guards in another order', { transitions: reordered }, /The list has\n +weighing: always -> red/],
])('%s fails the proof', (_, change, message) => {
  expect(() => prove(retrying, { ...model, ...change })).toThrow(message);
});

function* attempts(numbers) {
  for (const number of numbers) if (yield* call('attempt', number)) return;
}

test.each([
  ['does less than', () => attempts([1, 2, 3]), /at step 2.*- +input: 3/s],
  ['does more than', () => attempts([1]), /at step 1.*\+ +input: 2/s],
  ['gives an effect another input than', () => attempts([1, 3]), /at step 1.*\+ +input: 2\n- +input: 3/s],
  ['ends sooner than', () => waitingAfter(attempts([1, 2])), /\+ +status: 'done'/],
  ['has another output than', () => returning(attempts([1, 2]), 'green'), /- +output: 'green'/],
])('a machine that %s its law fails the proof', (_, law, message) => {
  expect(() => prove(retrying, { ...model, events: () => [], law })).toThrow(message);
});

function* waitingAfter(law) {
  yield* law;
  yield nextEvent;
}

function* returning(law, output) {
  yield* law;
  return output;
}
