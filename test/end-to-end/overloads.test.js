import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { solving, until } from '../support/campaigns.js';
import { createHistory, FLEET, fleetAnd, HOUR, ONE_ROUND } from '../support/recovery.js';

const OVERLOADED = { outcome: { status: 'failed', trouble: 'overloaded', message: 'API Error: 529 Overloaded' } };
const UNPAID = { outcome: { status: 'failed', trouble: 'unpaid', message: 'Credit balance is too low' } };
const allGreen = Object.fromEntries(FLEET.map((unit) => [unit, 'GREEN']));

/** A clock on which each wait for a probe passes at once, and the deadlines of rounds stay as they are. */
function impatient({ clock }, waits = []) {
  const at = (time, wake) => {
    const wait = time - clock.now();
    if (wait > 0 && new Error().stack.includes('waitUntilFree')) {
      waits.push(wait);
      clock.advance(wait);
    }
    return clock.at(time, wake);
  };
  return { clock: { now: clock.now, at } };
}

test('an overload is waited out across a restart, costs no time or call, and the unit goes on from its draft', async () => {
  const HALF_DONE = 'echo 2\n# ... rest unchanged\n';
  let isOverloaded;
  let found;
  const history = createHistory((turn) => {
    if (turn.unit === '03' && isOverloaded === undefined) {
      isOverloaded = true;
      return { ...OVERLOADED, files: { 'src/double.sh': HALF_DONE } };
    }
    if (turn.unit === '03') found = readFileSync(join(turn.cwd, 'src/double.sh'), 'utf8');
    return isOverloaded && !turn.round ? OVERLOADED : solving(turn);
  });
  const first = history.start(ONE_ROUND);
  await history.untilEvents('backend.held');
  await until(() => history.eventsOf('unit.held').length + history.eventsOf('unit.scored').length === 10);
  expect(first.status().holds).toMatchObject([{ trouble: 'overloaded', message: 'API Error: 529 Overloaded' }]);
  await first.detach();
  history.clock.advance(9 * HOUR);
  isOverloaded = false;

  const second = history.start(ONE_ROUND);
  await second.result;

  expect(history.statusesOf(0)).toEqual(allGreen);
  expect(history.unitsCalled('generate')).toEqual(fleetAnd('03'));
  expect(second.status().calls).toBe(10);
  expect(found).toBe(HALF_DONE);
  expect(history.turns.findLast(({ unit }) => unit === '03').prompt).toContain('You were interrupted');
});

test.each([
  ['the first probe', () => true],
  ['every real call of a judge, though its probes pass', ({ question }) => question !== undefined],
])('an overload of %s has growing waits, and after hours waits for the user', async (_, isRefused) => {
  let isOverloaded = true;
  const history = createHistory((turn) => (isOverloaded && isRefused(turn) ? OVERLOADED : solving(turn)));
  const [waits, began] = [[], history.clock.now()];

  const result = await history.run({ ...ONE_ROUND, ports: impatient(history, waits) });

  expect(result).toMatchObject({ status: 'paused', nextStep: 'resume', message: expect.stringContaining('529') });
  expect(Math.floor((history.clock.now() - began) / HOUR)).toBe(4);
  expect(waits.at(-1)).toBeGreaterThan(30 * waits[0]);
  isOverloaded = false;
  await history.run({ ...ONE_ROUND, ports: impatient(history) });
  expect(history.statusesOf(0)).toEqual(allGreen);
});

test('a request that draws a server error every time is that unit’s crash, once others have gone through', async () => {
  const history = createHistory(async (turn) => {
    if (turn.unit !== '03')
      return turn.round && until(() => history.eventsOf('unit.started').length >= 10).then(() => solving(turn));
    await history.untilEvents('unit.scored', 9);
    return OVERLOADED;
  });
  await history.run({ ...ONE_ROUND, ports: impatient(history) });
  expect(history.statusesOf(0)).toEqual({ ...allGreen, '03': 'CRASH' });
});

test.each([
  ['the first probe', () => true],
  ['a judge', ({ role }) => role === 'judge'],
  ['some units, though probes pass', ({ unit }) => Number(unit) > 7],
])('spent credit for %s waits for the user, and nothing is charged for it', async (_, isRefused) => {
  let isSpent = true;
  const history = createHistory((turn) => (isSpent && isRefused(turn) ? UNPAID : solving(turn)));
  const waiting = { status: 'paused', nextStep: 'resume', message: expect.stringContaining(UNPAID.outcome.message) };
  expect(await history.run(ONE_ROUND)).toMatchObject(waiting);
  history.clock.advance(9 * HOUR);
  expect(await history.run(ONE_ROUND)).toMatchObject(waiting);
  history.clock.advance(9 * HOUR);
  isSpent = false;

  await history.run(ONE_ROUND);

  expect(history.eventsOf('unit.scored').map(({ status }) => status)).toEqual(Array(10).fill('GREEN'));
  expect(history.eventsOf('round.started')).toMatchObject([{ place: { generation: 0 } }]);
});
