import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { defer } from '../../actors/host/deferred.ts';
import { solution } from '../support/arithmetic.js';
import { solving, until } from '../support/campaigns.js';
import { createHistory, MINUTE, never, ONE_ROUND } from '../support/recovery.js';

const TWO_OF_THREE = '[ $1 = 3 ] || echo $(($1 * 2))\n';
const RIGHT = solution('double')['src/double.sh'];
const untilLaunched = (history, count = 10) =>
  until(
    () =>
      history.eventsOf('unit.started').length >= count && history.turns.filter(({ round }) => round).length >= count,
  );

test.each([
  ['no Sol has passed', null],
  ['the cull falls after it', '01'],
])('units are warned a minute before the round timeout when %s', async (_, passer) => {
  const late = defer();
  const history = createHistory(async (turn) => {
    if (turn.unit === passer) await late.promise;
    else if (turn.round) await until(() => existsSync(turn.warningPath));
    return solving(turn);
  });
  const run = history.start(ONE_ROUND);
  await untilLaunched(history);
  history.clock.advance(17 * MINUTE);
  late.resolve();
  if (passer) await history.untilEvents('round.armed');
  expect(history.eventsOf('round.warned')).toEqual([]);

  history.clock.advance(2 * MINUTE);
  await run.result;

  expect(new Set(Object.values(history.statusesOf(0)))).toEqual(new Set(['GREEN']));
});

test('a unit that starts anew after the warning has a whole timeout, and the warning is withdrawn', async () => {
  const history = createHistory((turn) => turn.round && never());
  const first = history.start(ONE_ROUND);
  await untilLaunched(history);
  const { warningPath } = history.turns.find(({ round }) => round);
  history.clock.advance(19 * MINUTE);
  await until(() => existsSync(warningPath));
  await first.stop();

  const second = history.start(ONE_ROUND);
  await untilLaunched(history, 20);

  expect(existsSync(warningPath)).toBe(false);
  expect(history.eventsOf('round.deadline').at(-1).at).toBeGreaterThan(history.clock.now() + 19 * MINUTE);
  await second.stop();
});

test.each([
  ['passes', RIGHT, 'UNFINISHED'],
  ['passes more tests', TWO_OF_THREE, 'RED'],
])('cut work that %s cannot win, and is where the repair starts', async (_, left, status) => {
  const starts = [];
  const history = createHistory(({ round, unit, cwd }) => {
    const path = join(cwd, 'src/double.sh');
    if (round === 'repair') starts.push(readFileSync(path, 'utf8'));
    if (round !== 'generate') return round === 'repair' ? { files: solution('double') } : undefined;
    if (unit === '07') writeFileSync(path, left);
    return ['07', '08'].includes(unit) ? never() : { files: { 'src/double.sh': 'echo 2\n' } };
  });
  const run = history.start({ budgets: { calls: 20 } });
  await untilLaunched(history);
  await history.untilEvents('unit.scored', 8);

  history.clock.advance(20 * MINUTE);
  await run.result;

  const [generate, repair] = history.eventsOf('round.ended');
  expect(generate.champion).toBeNull();
  expect(generate.ranking[0]).toMatchObject({ unit: '07', status, wasCut: true });
  expect(history.statusesOf(0)['08']).toBe('TIMEOUT');
  expect(starts).toEqual(Array(10).fill(left));
  expect(history.turns.find(({ round }) => round === 'repair').prompt).toContain('was cut short');
  expect(repair.champion).not.toBeNull();
});
