import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createScriptedAgents } from '../../index.ts';
import { phaseOf, planOf, solution } from '../support/arithmetic.js';
import { solving } from '../support/campaigns.js';
import { createHistory, HOUR, MINUTE, never } from '../support/recovery.js';

const settlements = (history, arm = 'double/direct') =>
  history
    .eventsOf('arm.settled')
    .filter((event) => event.arm === arm)
    .map(({ generation, grade, decision }) => `${generation} ${grade} ${decision}`);

const rounds = (history) =>
  history.eventsOf('round.started').map(({ kind, place }) => `${kind} ${place.lineage ?? '-'} ${place.generation}`);

const writing = (text) => ({ files: { 'src/double.sh': text } });

/** A phase that cannot fit a window is first offered to the CMDR to split, which these scripts decline. */
const questions = (history) =>
  history.turns.flatMap(({ question }) => (question && question !== 'split' ? question : []));

test('a campaign that needs three windows finishes, each generation going on from the last', async () => {
  const drafts = ['echo 2\n', 'echo $(($1 < 3 ? $1 * 2 : 77))\n', solution('double')['src/double.sh']];
  const starts = [];
  const history = createHistory(({ round, question, generation, unit, cwd, schema }) => {
    if (question === 'diagnosis') {
      const [evidence] = schema.properties.ruledOut.items.properties.round.enum;
      return { answer: { ruledOut: [{ claim: `Dead end ${generation}.`, round: evidence }] } };
    }
    if (round !== 'generate' && round !== 'repair') return;
    if (unit === '01') starts.push(readFileSync(join(cwd, 'src/double.sh'), 'utf8'));
    return writing(drafts[generation]);
  });

  const statuses = [];
  for (const windowCalls of [10, undefined, 22])
    statuses.push((await history.run({ budgets: { windowCalls } })).status);

  expect(statuses).toEqual(['window-spent', 'window-spent', 'complete']);
  expect(rounds(history)).toEqual([
    'generate direct 0',
    'repair direct 1',
    'repair direct 2',
    'refute direct 2',
    'advise - 0',
  ]);
  expect(settlements(history)).toEqual(['0 advanced minted', '1 advanced minted', '2 closed closed']);
  expect(starts).toEqual(['echo 0\n', drafts[0], drafts[1]]);
  expect(questions(history)).toEqual(['brief', 'diagnosis', 'diagnosis']);
  const { prompt } = history.turns.findLast(({ round }) => round === 'repair');
  for (const words of [
    'passes 1 of 3 tests',
    'passes 2 of 3 tests',
    'Dead end 0.',
    'Dead end 1.',
    'double of 3 gave 77',
  ])
    expect(prompt).toContain(words);
});

test('a window of time ends at the next round, and only a resume opens another', async () => {
  const history = createHistory((turn, clock) => {
    if (turn.round === 'generate' && turn.unit === '01') clock.advance(10 * 60_000);
    return solving(turn);
  });

  expect((await history.run({ budgets: { window: '1m', calls: 20 } })).status).toBe('window-spent');
  expect(rounds(history)).toEqual(['generate direct 0']);
  await history.run();

  expect(rounds(history)).toEqual(['generate direct 0', 'refute direct 1']);
});

test('totals of calls and tokens never renew, and asking again costs no call and no generation', async () => {
  const history = createHistory(solving);
  const spent = (total) => ({ status: 'not-achieved', message: expect.stringContaining(`--${total}`) });

  expect(await history.run({ budgets: { calls: 10, tokens: 11_000 } })).toMatchObject(spent('calls'));
  history.clock.advance(100 * HOUR);
  for (let again = 0; again < 4; again++) expect(await history.run()).toMatchObject(spent('calls'));
  expect(await history.run({ budgets: { calls: 100 } })).toMatchObject(spent('tokens'));
  expect(history.turns).toHaveLength(11);

  expect((await history.run({ budgets: { tokens: 100_000 } })).status).toBe('complete');
  expect(settlements(history)).toEqual(['0 advanced minted', '1 closed closed']);
});

test("a culled call's tokens count against the limit", async () => {
  const history = createHistory();
  let slow;
  const scripted = createScriptedAgents((turn) => (turn.unit === '10' ? never() : solving(turn)), history.clock);
  const agents = {
    ...scripted,
    start(call) {
      if (call.env.CAMPAIGN_UNIT === '10') slow = call.folder;
      return scripted.start(call);
    },
    spentBy: async ({ folder }) =>
      folder === slow ? { status: 'failed', message: '', wasKilled: true, tokens: 50_000, startedAt: 1 } : undefined,
  };
  const run = history.start({ budgets: { tokens: 40_000 }, ports: { agents } });
  await history.untilEvents('unit.returned', 9);
  await history.untilEvents('round.armed');
  history.clock.advance(6 * MINUTE);

  expect(await run.result).toMatchObject({ status: 'not-achieved', message: expect.stringContaining('--tokens') });
  expect([history.statusesOf(0)[10], rounds(history)]).toEqual(['CULLED', ['generate direct 0']]);
});

test('three successors that move nothing pause the campaign, and only unpause dispatches a fourth', async () => {
  const history = createHistory(
    ({ round }) => round && writing('echo 2\n'),
    planOf(undefined, { limits: { repairs: 0 } }),
  );

  expect(await history.run()).toMatchObject({ status: 'paused', message: expect.stringContaining('3 generations') });
  expect(settlements(history)).toEqual([
    '0 advanced minted',
    '1 unmoved minted',
    '2 unmoved minted',
    '3 unmoved paused',
  ]);
  const calls = history.turns.length;
  expect((await history.run()).status).toBe('paused');
  expect(history.turns).toHaveLength(calls);

  await history.run({ unpause: true, budgets: { generations: 5 } });
  expect(rounds(history).slice(3)).toEqual(['generate direct 3', 'generate direct 4']);
});

test('a run with no candidate is deferred, and runs again at the same generation', async () => {
  const history = createHistory(() => undefined, planOf(undefined, { limits: { repairs: 0 } }));

  expect((await history.run()).status).toBe('deferred');
  expect((await history.run()).status).toBe('deferred');

  expect(rounds(history)).toEqual(['generate direct 0', 'generate direct 0']);
  expect(history.unitsCalled('generate')).toHaveLength(20);
});

test('squads that share small windows are not charged for those they sat out, and a winner waits for the other', async () => {
  const history = createHistory(
    ({ round, lineage }) => (round === 'generate' ? { files: solution('double', lineage) } : undefined),
    planOf([phaseOf('double', ['direct', 'other'])]),
  );

  const statuses = [];
  while (!statuses.includes('complete') && statuses.length < 8)
    statuses.push((await history.run({ budgets: { windowCalls: statuses.length === 0 ? 20 : 12 } })).status);

  expect(statuses).toEqual(['window-spent', 'window-spent', 'complete']);
  expect(history.eventsOf('arm.settled').filter(({ grade }) => grade === 'unmoved')).toEqual([]);
  expect(history.unitsCalled('generate')).toHaveLength(20);
  expect(history.unitsCalled('refute')).toHaveLength(20);
  expect(history.eventsOf('gate.ran').filter(({ purpose }) => purpose === 'retest')).toHaveLength(2);
});
