import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { defer } from '../../actors/host/deferred.ts';
import { boardOf } from '../../adapters/cli/display/board.ts';
import { spentLines } from '../../adapters/cli/display/spending.ts';
import { storyOf } from '../../adapters/cli/display/story.ts';
import { readSavedState } from '../../adapters/store/snapshot-file.ts';
import { createReport, createScriptedAgents, readLogs, readStatus, startOptimizer } from '../../index.ts';
import { planOf } from '../support/arithmetic.js';
import { createArena, runScripted, solving, until } from '../support/campaigns.js';
import { numericProject } from '../support/numeric.js';
import { createHistory, ONE_ROUND } from '../support/recovery.js';
import { scratchFolder } from '../support/scratch.js';

test('a long setup, gate, probe and judge each say that they are running, until they end', async () => {
  const folder = scratchFolder();
  const held = (name) => `until [ -e '${folder}/${name}' ]; do sleep 0.05; done`;
  const models = { probe: defer(), judge: defer() };
  const plan = planOf(undefined, { setup: held('setup'), gate: held('gate') });
  const history = createHistory(
    (turn) => (turn.round ? solving(turn) : models[turn.question ? 'judge' : 'probe'].promise),
    plan,
  );
  const run = history.start(ONE_ROUND);
  const noticeOf = (kind) => history.eventsOf('job.running').find((event) => event.kind === kind);

  for (const [kind, words] of [
    ['setup', /Setup is running \(\d+:\d\d\): until/],
    ['gate', /The gate at the base is running/],
    ['probe', /A probe of the backend is running .*: gpt-5.6-sol/],
    ['judge', /double\/direct: the SL's brief call is running .*: opus/],
  ]) {
    await until(() => noticeOf(kind) ?? history.clock.advance(500));
    const [event, overview] = [noticeOf(kind), readStatus(history)];
    const room = { columns: 200, rows: 20, now: event.time, fit: (text) => text, widthOf: (text) => text.length };
    expect(storyOf(event, overview)[0].text).toMatch(words);
    expect(boardOf(overview, room).join('\n')).toMatch(words);
    writeFileSync(join(folder, kind), '');
    models[kind]?.resolve();
    await until(() => run.status().jobs.every(({ job }) => job !== event.job));
  }
  await run.result;
});

test('every attempt and probe is counted by model, with money only where there is a price', async () => {
  let hasFailed = false;
  const usage = { input: 900, cacheRead: 0, cacheWrite: 0, output: 100 };
  const history = createHistory((turn) => {
    if (turn.question) return { usage: { ...usage, dollars: 0.5 } };
    if (turn.unit !== '01' || hasFailed) return { ...solving(turn), usage };
    hasFailed = true;
    return { usage, outcome: { status: 'failed', message: 'Killed.', wasKilled: true } };
  });
  const lead = { model: 'big', price: { input: 100, output: 100 } };
  const options = { ...ONE_ROUND, models: { program: 'claude', lead, breadth: 'small', judges: 'opus' } };

  const { spend } = await history.run(options);

  const calls = (name) => [...history.turns, ...history.probes].filter(({ model }) => model === name).length;
  expect(history.unitsCalled('generate')).toHaveLength(11);
  expect(spend.models.toSorted((a, b) => a.model.localeCompare(b.model))).toEqual([
    {
      model: 'big',
      calls: calls('big'),
      tokens: calls('big') * 1000,
      dollars: expect.closeTo(calls('big') / 10),
      unpriced: 0,
    },
    { model: 'opus', calls: 1, tokens: 1000, dollars: 0.5, unpriced: 0 },
    { model: 'small', calls: 7, tokens: 7000, dollars: null, unpriced: 7 },
  ]);
  expect(history.eventsOf('campaign.ended')).toMatchObject([{ spend }]);
  expect((await history.run(options)).spend).toEqual(spend);
  expect(spentLines(readStatus(history)).join('\n')).toMatch(
    /at least \$1.20\n[\s\S]*small +7 calls +7k tokens\n[\s\S]*is partial/,
  );
  const { markdown, html } = createReport(history);
  expect(markdown).toContain('| small | 7 | 7,000 | not known |');
  for (const report of [markdown, html]) expect(report).toContain('at least $1.20');

  const entries = [];
  for await (const { type } of readLogs({ state: history.state, unit: '1' })) entries.push(type);
  expect(entries).toEqual(['agent', 'attempt', 'answer', 'end']);
});

test('the total of tokens counts every call that the spending shows, probes included', async () => {
  const arena = createArena();
  const { spend } = await runScripted(arena, solving, { plan: planOf(), allow: [] });

  expect(readSavedState(arena.state).extras).toMatchObject({
    spend: { tokens: spend.tokens },
    probeTokens: 1000,
  });
});

test('a program that counts no tokens is never shown as having spent none', async () => {
  const history = createHistory((turn) => ({ ...solving(turn), tokens: 0 }));
  await history.run(ONE_ROUND);

  expect(spentLines(readStatus(history))[0]).toMatch(/unit calls, no tokens reported$/);
  expect(createReport(history).markdown).toMatch(/\*\*Total\*\* \| \d+ \| not reported/);
});

test('a numeric campaign says that its guard runs, and keeps its spend from one run to the next', async () => {
  const project = numericProject();
  const guard_cmd = `until [ -e '${project.home}/go' ]; do sleep 0.05; done`;
  await project.init({ config: { ...project.config, guard_cmd, max_iterations: 1 } });
  const { clock } = createHistory(solving);
  const usage = { input: 900, cacheRead: 0, cacheWrite: 0, output: 100 };
  const models = { program: 'claude', model: 'big', price: { input: 100, output: 100 } };
  const ports = { clock, agents: createScriptedAgents(() => ({ usage })) };
  const start = () => startOptimizer({ runDir: project.runDir, sandbox: false, models, ports });

  const [run, events] = [start(), []];
  const read = (async () => {
    for await (const event of run.events) events.push(event);
  })();
  await until(() => events.find(({ type, kind }) => type === 'job.running' && kind === 'guard') ?? clock.advance(500));
  writeFileSync(join(project.home, 'go'), '');
  await read;

  const spend = { calls: 11, tokens: 11_000, dollars: expect.closeTo(1.1), unpriced: 0 };
  expect(events.at(-1)).toMatchObject({ type: 'campaign.ended', spend });
  expect(await start().result).toMatchObject({ spend });
});
