import { expect, test } from 'vitest';
import { createNotices } from '../../../actors/campaign/notices.ts';
import { defer } from '../../../actors/host/deferred.ts';
import { createVirtualClock, START } from '../../simulation/ports/clock.js';

/** Runs jobs, each given as its task and the seconds at which it starts and ends. Gives each notice with its second. */
async function noticesOf(...jobs) {
  const [clock, events] = [createVirtualClock(), []];
  const notice = createNotices({
    clock,
    announce: ({ type, kind }) => events.push(`${(clock.now() - START) / 1000} ${kind ?? type}`),
  });
  for (const [task, start, end] of jobs) {
    const done = defer();
    clock.at(START + start * 1000, () => notice({ key: '', ...task }, done.promise));
    clock.at(START + end * 1000, done.resolve);
  }
  await clock.runUntil(() => false, Number.POSITIVE_INFINITY);
  return events;
}

test('a quick job says nothing, and a long one says so ever more rarely', async () => {
  expect(await noticesOf([{ kind: 'gate' }, 0, 4], [{ kind: 'setup' }, 0, 1000])).toEqual([
    ...[5, 60, 120, 240, 480, 780].map((second) => `${second} setup`),
    '1000 job.ended',
  ]);
});

test("the runs of a round's candidates share one notice", async () => {
  const run = (tree) => ({ kind: 'fitness', key: `phases/a/squads/b/g0/04-generate/checks/${tree}` });
  expect(await noticesOf([run('x'), 0, 20], [run('y'), 10, 30])).toEqual(['5 fitness', '30 job.ended']);
});

test('workspaces that wait for setup leave the word to it', async () => {
  expect(await noticesOf([{ kind: 'workspace' }, 0, 24], [{ kind: 'setup' }, 1, 22])).toEqual([
    '6 setup',
    '22 job.ended',
  ]);
});
