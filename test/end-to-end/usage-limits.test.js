import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { defer } from '../../actors/host/deferred.ts';
import { phaseOf, planOf } from '../support/arithmetic.js';
import { solving, until } from '../support/campaigns.js';
import { createHistory, FLEET, fleetAnd, HOUR, MINUTE, ONE_ROUND } from '../support/recovery.js';

const LUNAS = FLEET.slice(4);
const isLuna = ({ model }) => model.includes('luna');
const limited = (resetsAt) => ({ outcome: { status: 'limited', message: 'Usage limit reached.', resetsAt } });

/** Lets so much time pass for a waiting campaign, and waits for the one probe that falls due. */
async function passTime({ clock, probes }, ms) {
  const count = probes.length;
  clock.advance(ms);
  await until(() => probes.length > count);
  await new Promise(setImmediate);
}

test('a limit on one model holds only its units, across a restart, and costs the round and the SL no time', async () => {
  let resetsAt;
  const history = createHistory((turn, clock) => {
    resetsAt ??= clock.now() + 5 * HOUR;
    return isLuna(turn) && clock.now() < resetsAt ? limited(resetsAt) : solving(turn);
  });
  const first = history.start();
  await history.untilEvents('unit.held', 6);
  await history.untilEvents('unit.scored', 4);
  expect(history.eventsOf('backend.held')).toMatchObject([{ model: expect.stringContaining('luna'), until: resetsAt }]);
  expect(history.eventsOf('round.armed')).toHaveLength(1);
  await passTime(history, HOUR);
  await first.detach();

  history.clock.advance(2 * HOUR);
  const second = history.start();
  await passTime(history, 0);
  await passTime(history, 2 * HOUR);

  expect((await second.result).status).toBe('complete');
  expect(history.probes.filter(isLuna).length).toBeLessThan(LUNAS.length);
  const called = history.unitsCalled('generate');
  expect(called.filter((unit) => !LUNAS.includes(unit))).toEqual(FLEET.slice(0, 4));
  expect(called.length).toBeLessThanOrEqual(fleetAnd(...LUNAS).length);
  expect(new Set(Object.values(history.statusesOf(0)))).toEqual(new Set(['GREEN']));
  expect(history.eventsOf('backend.released')).toHaveLength(1);
  expect(history.eventsOf('round.warned')).toEqual([]);
  expect(history.eventsOf('squad.ended')).toMatchObject([{ status: 'complete' }]);
});

test('a limited SL is woken by a probe when the reported reset is days too late, and its wait is not its time', async () => {
  let isLimited;
  const history = createHistory((turn, clock) => {
    if (turn.question === 'diagnosis') isLimited ??= true;
    if (turn.role === 'judge' && isLimited) return limited(clock.now() + 100 * HOUR);
    return turn.round === 'generate' ? undefined : solving(turn);
  });
  const options = { budgets: { calls: 20 } };
  const first = history.start(options);
  await history.untilEvents('backend.held');
  await passTime(history, HOUR);
  expect((await first.pause()).status).toBe('paused');
  isLimited = false;
  history.clock.advance(HOUR);

  await history.run(options);

  expect(history.turns.flatMap(({ question }) => question ?? [])).toEqual(['brief', 'diagnosis', 'diagnosis']);
  expect(history.eventsOf('squad.ended').map(({ status }) => status)).toEqual(['cut']);
  expect(history.statusesOf(1)['01']).toBe('GREEN');
});

test('an SL that only waits behind the limit of another is not charged for it either', async () => {
  const held = defer();
  let isLimited;
  const history = createHistory(
    async (turn) => {
      if (turn.round === 'generate' && turn.lineage === 'other') await held.promise;
      if (turn.question === 'diagnosis') isLimited ??= true;
      if (turn.role === 'judge' && isLimited) return limited(null);
    },
    planOf([phaseOf('double', ['direct', 'other'])]),
  );
  const run = history.start({ budgets: { calls: 20 } });
  await history.untilEvents('backend.held');
  held.resolve();
  await until(() => existsSync(join(history.state, 'phases/double/squads/other/g0/05-diagnosis/attempts.json')));
  isLimited = false;
  history.clock.advance(HOUR);
  await run.result;

  expect(history.turns.filter(({ question }) => question === 'diagnosis')).toHaveLength(3);
  expect(history.eventsOf('squad.ended').map(({ status }) => status)).toEqual(['cut', 'cut']);
});

test('probes grow rarer during a limit, and a backend that dies meanwhile stops the campaign', async () => {
  let outcome = limited(null);
  const history = createHistory(() => outcome);
  const probeTimes = [];
  const { clock } = history;
  const at = (time, wake, isNotice) => {
    if (isNotice) return clock.at(time, wake);
    probeTimes.push(time - clock.now());
    clock.advance(time - clock.now());
    if (probeTimes.length === 8) outcome = { outcome: { status: 'failed', message: 'Not logged in.' } };
    return clock.at(time, wake);
  };

  const failure = history.run({ ...ONE_ROUND, ports: { clock: { now: clock.now, at } } });

  await expect(failure).rejects.toMatchObject({
    code: 'BACKEND_FAILED',
    message: expect.stringContaining('Not logged in'),
  });
  expect(probeTimes).toHaveLength(13);
  expect(probeTimes[0]).toBeLessThanOrEqual(15_000);
  expect(probeTimes.at(-1)).toBeGreaterThan(9 * MINUTE);
  expect(history.turns).toEqual([]);
});
