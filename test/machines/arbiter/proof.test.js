import assert from 'node:assert/strict';
import { test } from 'vitest';
import { arbiterMachine, SOL_PASS_CLOCK } from '../../../machines/arbiter/machine.ts';
import { LUNA, SOL } from '../../../machines/round/roster.ts';
import { prove } from '../../support/graph.js';

const MINUTE = 60_000;
const TIMEOUT = 20 * MINUTE;

const events = [
  { type: 'SCORED', unit: '01', model: SOL, green: true, at: 1000 },
  { type: 'SCORED', unit: '02', model: SOL, green: true, at: 2500 },
  { type: 'SCORED', unit: '03', model: SOL, green: false, at: 1000 },
  { type: 'SCORED', unit: '05', model: LUNA, green: true, at: 1000 },
  { type: 'SCORED', unit: '06', model: LUNA, green: false, at: 1000 },
  { type: 'FLEET', fleet: 'held', at: 2000 },
  { type: 'FLEET', fleet: 'launching', at: 3000, startsAnew: true },
  { type: 'FLEET', fleet: 'running', at: 5000 },
  { type: 'DISMISS' },
];

test('on every path only a verified Sol pass arms the clock, once, and the warning comes a minute before the cull', () => {
  prove(arbiterMachine, {
    inputs: [{ timeoutMs: TIMEOUT, ...SOL_PASS_CLOCK }],
    effects: { alarm: ({ at }) => (at === null ? [] : [undefined]) },
    events: () => events,
    toParent: ['tellDeadline', 'tellArmed', 'tellWarning'],
    serialize: ({ context }) => [context.pass, context.heldSince, context.timeoutAt, context.heldMs > 0],
    check(trace) {
      checkArming(trace);
      checkDeadlines(trace);
    },
  });
});

const isSolPass = ({ type, model, green }) => type === 'SCORED' && model === SOL && green;
const signals = (log, type) => log.filter(({ sent }) => sent?.type === type).map(({ sent }) => sent);

function checkArming({ events, states, log, snapshot }) {
  const first = events.find(isSolPass);
  const armed = ({ unit, at }) => ({
    type: 'ARMED',
    pass: { unit, at },
    warnAt: at + 4 * MINUTE,
    cullAt: at + 5 * MINUTE,
  });
  assert.deepEqual(signals(log, 'ARMED'), first ? [armed(first)] : []);
  assert.equal(states.includes('armed'), first !== undefined);
  assert.equal(snapshot.context.pass?.unit, first?.unit);
  assert.equal(signals(log, 'WARN').length, Number(states.includes('warned')));
  if (snapshot.status !== 'done') return;
  const { ending } = snapshot.output;
  assert.equal(ending, events.at(-1).type === 'DISMISS' ? 'dismissed' : first ? 'culled' : 'timeout');
  if (ending === 'culled') assert.deepEqual(states, ['waiting', 'armed', 'warned', 'culled']);
}

/** No deadline stands during a usage limit, and the wait is added to it afterwards. A restart before the warning rewinds it. */
function checkDeadlines({ log }) {
  let [pass, heldSince, timeoutAt, waited, isWarned] = [null, null, null, 0, false];
  for (const { event, sent, effect, input } of log) {
    if (event && isSolPass(event)) pass ??= event.at;
    if (event?.type === 'FLEET') {
      if (event.fleet === 'running' && pass && heldSince) waited += event.at - Math.max(heldSince, pass);
      if (event.fleet !== 'launching') heldSince = event.fleet === 'held' ? (heldSince ?? event.at) : null;
      if (event.startsAnew && pass && !isWarned) [heldSince, waited] = [pass, 0];
      timeoutAt = event.fleet === 'running' ? event.at + TIMEOUT : null;
    }
    const due = (minutes) => (pass ? (heldSince ? null : pass + waited + minutes * MINUTE) : timeoutAt);
    if (sent?.type === 'WARN') isWarned = true;
    if (sent?.type === 'WARN') assert.equal(sent.at, due(4));
    if (sent?.type === 'DEADLINE') assert.equal(sent.cutoff, due(5));
    if (effect) assert.equal(input.at, due(isWarned ? 5 : 4));
  }
}
