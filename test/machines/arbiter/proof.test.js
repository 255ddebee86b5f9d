import assert from 'node:assert/strict';
import { test } from 'vitest';
import { announcedTimeout, arbiterMachine, SOL_PASS_CLOCK } from '../../../machines/arbiter/machine.ts';
import { prove } from '../../support/graph.js';
import { groupDeadline } from './law.js';

// The times are fixed and the events come in every order, so a pass falls before, within and after a usage limit.
const events = [
  { type: 'SCORED', unit: '01', isLead: true, green: true, at: 1000 },
  { type: 'SCORED', unit: '02', isLead: true, green: true, at: 2500 },
  { type: 'SCORED', unit: '03', isLead: true, green: true, at: 6000 },
  { type: 'SCORED', unit: '04', isLead: true, green: false, at: 1000 },
  { type: 'SCORED', unit: '05', isLead: false, green: true, at: 1000 },
  { type: 'SCORED', unit: '06', isLead: false, green: false, at: 1000 },
  { type: 'FLEET', fleet: 'held', at: 2000 },
  { type: 'FLEET', fleet: 'launching', at: 3000 },
  { type: 'FLEET', fleet: 'launching', at: 3000, startsAnew: true },
  { type: 'FLEET', fleet: 'running', at: 5000 },
  { type: 'DISMISS' },
];

test('on every path the arbiter sets the alarms and deadlines of the law, and no others', () => {
  prove(arbiterMachine, {
    transitions: new URL('transitions.txt', import.meta.url),
    law: groupDeadline,
    // A reference runner's clock, a campaign's, and one whose timeout comes before any cull.
    inputs: [{ timeoutMs: 1_200_000 }, announcedTimeout(1_200_000), announcedTimeout(65_000)].map((timeout) => ({
      ...timeout,
      ...SOL_PASS_CLOCK,
    })),
    effects: { alarm: ({ at }) => (at === null ? [] : [undefined]) },
    events: () => events,
    toParent: ['tellDeadline', 'tellArmed', 'tellWarning', 'tellReprieve'],
    serialize: ({ context }) => [context.pass, context.heldSince, context.timeoutAt, context.heldMs > 0],
  });
});

test('a timeout is announced a minute ahead, or half way if it is no longer than that', () => {
  const notices = [1_200_000, 65_000, 60_000, 10_000].map((timeoutMs) => announcedTimeout(timeoutMs).noticeMs);
  assert.deepEqual(notices, [60_000, 60_000, 30_000, 5000]);
});
