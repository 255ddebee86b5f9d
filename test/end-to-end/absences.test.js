import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { defer } from '../../actors/host/deferred.ts';
import { FORMATS } from '../../actors/migrations/formats.ts';
import { readSealed, writeSealed } from '../../actors/records/sealed-file.ts';
import { diskFiles } from '../../adapters/disk/disk-files.ts';
import { createProcessJobs, diskStore } from '../../index.ts';
import { phaseOf, planOf } from '../support/arithmetic.js';
import { solving, until } from '../support/campaigns.js';
import { createHistory, FLEET, fleetAnd, HOUR, MINUTE, never, ONE_ROUND } from '../support/recovery.js';

const isSol = ({ unit }) => Number(unit) <= 4;
const unheard = (...units) => ({ ...ONE_ROUND, isUnheard: (env) => units.includes(env.CAMPAIGN_UNIT) });
const allGreen = Object.fromEntries(FLEET.map((unit) => [unit, 'GREEN']));

test('a round that was stopped gives its unfinished units a whole timeout, however late it resumes', async () => {
  const resumed = defer();
  const history = createHistory((turn) => (isSol(turn) ? resumed.promise.then(() => solving(turn)) : solving(turn)));
  const first = history.start(ONE_ROUND);
  await until(() => history.eventsOf('unit.scored').length === 6 && history.eventsOf('unit.started').length === 10);
  await first.stop();
  history.clock.advance(9 * HOUR);
  const resumedAt = history.clock.now();

  const second = history.start(ONE_ROUND);
  await history.untilEvents('unit.started', 14);
  expect(history.eventsOf('round.deadline').at(-1).at).toBeGreaterThanOrEqual(resumedAt + 20 * MINUTE);
  resumed.resolve();
  await second.result;

  expect(history.unitsCalled('generate')).toEqual(fleetAnd('01', '02', '03', '04'));
  expect(history.statusesOf(0)).toEqual(allGreen);
});

test('a pause lets launched units finish and starts no more, and hours later nothing is repeated', async () => {
  let first;
  const history = createHistory(
    (turn) => {
      if (turn.round) void first?.pause();
      return solving(turn);
    },
    planOf([phaseOf('double', ['direct', 'other'])]),
  );
  first = history.start({ budgets: { calls: 20 } });

  expect((await first.result).status).toBe('paused');
  expect(history.eventsOf('unit.scored')).toHaveLength(history.unitsCalled('generate').length);
  expect(history.unitsCalled('refute')).toEqual([]);
  first = undefined;
  history.clock.advance(9 * HOUR);
  await history.run();

  expect(history.eventsOf('unit.scored').map(({ status }) => status)).toEqual(Array(20).fill('GREEN'));
  expect(history.turns.filter(({ round }) => round)).toHaveLength(20);
});

test('past an unwatched cull, a unit that finished in time counts, a late one is culled, and a lost one runs again', async () => {
  const gates = { '08': defer(), '09': defer(), 10: defer() };
  const history = createHistory(async (turn) => {
    await gates[turn.unit]?.promise;
    return solving(turn);
  });
  const first = history.start(unheard('08', '09', '10'));
  await until(() => history.eventsOf('unit.scored').length === 7 && history.unitsCalled('generate').length === 10);
  await first.detach();
  for (const [unit, minutes] of [
    ['08', 2],
    ['09', 4],
  ]) {
    history.clock.advance(minutes * MINUTE);
    gates[unit].resolve();
    await new Promise(setImmediate);
  }
  history.clock.advance(HOUR);
  delete gates[10];

  await history.run();

  expect(history.statusesOf(0)).toEqual({ ...allGreen, '09': 'CULLED' });
  expect(history.unitsCalled('generate')).toEqual(fleetAnd('10'));
  expect(history.eventsOf('round.warned')).toEqual([]);
});

test('a unit that was stopped after its warning is not paid for again once the cull has passed', async () => {
  const history = createHistory((turn) => (turn.unit === '10' ? never() : solving(turn)));
  const first = history.start(ONE_ROUND);
  await until(() => history.eventsOf('unit.scored').length === 9 && history.eventsOf('unit.started').length === 10);
  history.clock.advance(4 * MINUTE);
  await history.untilEvents('round.warned');
  await first.stop();
  history.clock.advance(HOUR);

  await history.run();

  expect(history.statusesOf(0)).toEqual({ ...allGreen, 10: 'CULLED' });
  expect(history.unitsCalled('generate')).toEqual(FLEET);
});

test.each([
  ['the warning and the cull', ['10'], 'CULLED'],
  ['the round timeout', ['01', '02', '03', '04'], expect.stringMatching(/TIMEOUT|UNFINISHED/)],
])('a machine that sleeps through %s keeps only what came before', async (_, late, status) => {
  const woken = defer();
  const history = createHistory(async (turn) => {
    if (late.includes(turn.unit)) await woken.promise;
    return solving(turn);
  });
  const run = history.start(ONE_ROUND);
  await history.untilEvents('unit.started', 10);
  await history.untilEvents('unit.scored', 10 - late.length);

  history.clock.advance(8 * HOUR);
  woken.resolve();
  await run.result;

  expect(history.statusesOf(0)).toEqual({ ...allGreen, ...Object.fromEntries(late.map((unit) => [unit, status])) });
});

test.each([
  ['a usage limit', { status: 'limited', message: 'Usage limit reached.', resetsAt: null }],
  ['an outage', { status: 'failed', message: 'Connection refused.' }],
])('units that met %s while nobody watched run again, long after the round timeout', async (_, outcome) => {
  let isTroubled = true;
  const history = createHistory((turn) => (isTroubled && turn.round ? { outcome } : solving(turn)));
  const first = history.start(unheard(...FLEET));
  await history.untilEvents('unit.started', 10);
  await first.detach();
  isTroubled = false;
  history.clock.advance(9 * HOUR);

  await history.run();

  expect(history.statusesOf(0)).toEqual(allGreen);
  expect(history.probes).toHaveLength(3);
});

test('a unit that crashes by itself is not called again, and neither is its probe after a restart', async () => {
  const crash = { outcome: { status: 'failed', message: 'Out of memory.' } };
  const history = createHistory((turn) => (turn.unit === '01' ? crash : solving(turn)));
  const full = (owned) => ({
    ...owned,
    save(state, events) {
      if (events.some(({ type, unit }) => type === 'unit.returned' && unit === '01')) throw new Error('ENOSPC: write');
      owned.save(state, events);
    },
  });

  const failure = history.run({ ...ONE_ROUND, ports: { store: { open: (folder) => full(diskStore.open(folder)) } } });
  await expect(failure).rejects.toMatchObject({
    code: 'STORAGE_FAILED',
    message: expect.stringContaining('disk is full'),
  });
  await history.run();

  expect(history.statusesOf(0)).toEqual({ ...allGreen, '01': 'CRASH' });
  expect(history.unitsCalled('generate')).toEqual(FLEET);
  expect(history.probes).toHaveLength(2);
});

test('a test run that is ended from outside runs again, and does not fail its candidate', async () => {
  const history = createHistory(solving);
  const jobs = createProcessJobs();
  let isFirst = true;
  async function start(job) {
    if (!job.folder.includes('/checks/') || !isFirst) return jobs.start(job);
    isFirst = false;
    const running = await jobs.start({ ...job, argv: ['sleep', '600'] });
    await jobs.end(job.folder);
    return running;
  }

  await history.run({ ...ONE_ROUND, ports: { jobs: { ...jobs, start } } });

  expect(isFirst).toBe(false);
  expect(history.statusesOf(0)).toEqual(allGreen);
});

test('a plan that replaces one which had called no unit inherits none of its answers', async () => {
  const history = createHistory(({ question, prompt }) =>
    question === 'brief'
      ? { answer: { guidance: prompt.includes('Anew.') ? 'New advice.' : 'Old advice.' } }
      : undefined,
  );
  await history.run({ budgets: { calls: 1 } });

  await history.run({ ...ONE_ROUND, plan: planOf([phaseOf('double', ['direct'], { objective: 'Anew.' })]) });

  expect(history.turns.find(({ round }) => round).prompt).toContain('New advice.');
});

test('a snapshot that is damaged, newer, or in an unknown state is refused by name and left as it is', async () => {
  const history = createHistory(({ round }) => round && never());
  const first = history.start();
  await history.untilEvents('unit.started', 10);
  await first.stop();
  const [path, journal] = ['snapshot.json', 'events.jsonl'].map((name) => join(history.state, name));
  const [text, events] = [readFileSync(path, 'utf8'), readFileSync(journal, 'utf8')];
  const record = JSON.stringify(readSealed(diskFiles, path, FORMATS.state));
  const resealed = (from, to) => () => writeSealed(diskFiles, path, JSON.parse(record.replace(from, to)));
  const cases = [
    [() => writeFileSync(path, ''), 'BAD_STATE', 'snapshot.json is damaged'],
    [() => writeFileSync(path, text.slice(0, -100)), 'BAD_STATE', 'not JSON'],
    [() => writeFileSync(path, text.replace('"calls":10', '"calls":0')), 'BAD_STATE', 'checksum'],
    [resealed(/"version":\d+/, '"version":99'), 'NEWER_STATE', 'snapshot.json has format version 99'],
    // As it would come from an embedder's own store.
    [resealed(/"version":\d+\}/, '"version":99}'), 'NEWER_STATE', 'has format version 99'],
    [resealed('{"wave":"running"}', '"dancing"'), 'BAD_STATE', '"root"'],
    [resealed('{"running":"open"}', '"dancing"'), 'BAD_STATE', 'squad.direct/round'],
    [resealed('"src":"runUnit"', '"src":"dance"'), 'BAD_STATE', 'round/unit-01'],
    [resealed('"round":{"snapshot"', '"fleet":{"snapshot"'), 'BAD_STATE', 'squad.direct/fleet'],
    [resealed('"squad.direct":{', '"team.direct":{'), 'BAD_STATE', 'root/team.direct'],
    [resealed('"src":"watchSquads"', '"src":"describeRun"'), 'BAD_STATE', 'root/watch'],
    [resealed('{"running":"open"}', '{"running":"armed"}'), 'BAD_STATE', 'round/pass'],
  ];

  for (const [spoil, code, words] of cases) {
    spoil();
    const spoiled = readFileSync(path);
    await expect(history.run()).rejects.toMatchObject({ code, message: expect.stringContaining(words) });
    expect(readFileSync(path).equals(spoiled)).toBe(true);
    expect(readFileSync(journal, 'utf8')).toBe(events);
  }
  expect(history.unitsCalled('generate')).toEqual(FLEET);
});

test('a campaign keeps the models that it started with, whatever a later release seats', async () => {
  const history = createHistory(solving);
  await history.run(ONE_ROUND);
  const path = join(history.state, 'snapshot.json');
  const record = JSON.stringify(readSealed(diskFiles, path, FORMATS.state));
  writeSealed(diskFiles, path, JSON.parse(record.replaceAll('gpt-5.6-', 'gpt-earlier-')));
  history.turns.length = 0;

  expect((await history.run({ budgets: { calls: 100 } })).status).toBe('complete');

  const units = history.turns.filter(({ role }) => role === 'unit');
  expect(new Set(units.map(({ model }) => model))).toEqual(new Set(['gpt-earlier-sol', 'gpt-earlier-luna']));
});
