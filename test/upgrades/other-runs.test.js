import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  optimizeAdmit,
  optimizeBegin,
  optimizeComplete,
  optimizeFinish,
  optimizeRestore,
  optimizeResume,
  startArm,
  startCampaign,
  startOptimizer,
  startRound,
} from '../../index.ts';
import { expectedSpend, expectUndisturbedEnd, leasesIn, open } from './checks.js';
import { fixturesOf } from './open.js';
import { armIn, callsIn, ownStore } from './surroundings.js';

const read = (...parts) => readFileSync(join(...parts), 'utf8');

test.each(fixturesOf('own-store'))("$set: a campaign in an embedder's own store goes on", async ({ path }) => {
  const fixture = open(path);
  const { root, state, env, facts } = fixture;

  const run = startCampaign({ state, env, ports: { store: ownStore(root) } });

  expect(await run.result).toMatchObject({ status: 'complete' });
  expectUndisturbedEnd(fixture);
  expect(run.status()).toMatchObject({ name: 'sums', ...expectedSpend(fixture) });
  expect(ownStore(root).open().events().slice(0, facts.events.length)).toMatchObject(facts.events);
});

test.each(fixturesOf('arm'))('$set: an arm goes on from its best state, with all that it banked', async ({ path }) => {
  const { root, facts } = open(path);

  const { status, frontier } = await startArm(armIn(root)).result;

  expect(status).toBe('closed');
  expect(callsIn(root)).toEqual(facts.undisturbed.calls);
  expect(frontier.banked.map(({ reference }) => reference)).toEqual(['note-0', 'note-1', 'note-2', 'note-3']);
});

test.each(fixturesOf('lone-round'))('$set: a unit that had finished wins its lone round', async ({ path }) => {
  const { root, repo, env, facts } = open(path);

  const { champion, ranking } = await startRound({ ...facts.options, work: root, cwd: repo, env }).result;

  expect(callsIn(root)).toEqual(facts.undisturbed.calls);
  expect([champion.unit, read(champion.path).trim()]).toEqual(['02', '99']);
  expect(ranking.map(({ status }) => status)).toEqual(Array(10).fill('GREEN'));
});

test.each(fixturesOf('optimizer'))("$set: a unit that had finished wins an optimizer's round", async ({ path }) => {
  const { root, repo, state: runDir, env, facts } = open(path);

  const { status, records, result } = await startOptimizer({ runDir, sandbox: false, env }).result;

  expect(status).toBe('complete');
  expect(callsIn(root)).toEqual(facts.undisturbed.calls);
  expect(records).toMatchObject([{ decision: 'kept', metric_before: 100, metric_after: 50 }]);
  expect(read(repo, 'score.txt')).toBe('50\n');
  expect(await optimizeAdmit({ runDir, input: result })).toMatchObject({ best_metric: 50 });
  expect(leasesIn(runDir)).toEqual([]);
});

test.each(fixturesOf('ledger'))('$set: a pending attempt is measured, kept and reported', async ({ path }) => {
  const { state: runDir } = open(path);
  await expect(optimizeBegin({ runDir, hypothesis: 'Another' })).rejects.toThrow(/"Try 70".* is pending/);

  const { record } = await optimizeFinish({ runDir, measure: true });
  const { result } = await optimizeComplete({ runDir });

  expect(record).toMatchObject({ iteration: 3, decision: 'kept', metric_before: 90, metric_after: 70 });
  expect(await optimizeAdmit({ runDir, input: result })).toMatchObject({ best_metric: 70 });
  expect(read(runDir, 'hypothesis.md') + read(runDir, 'comparison.md')).toMatch(/Try 90.*Try 95.*Try 70/s);
});

test.each(fixturesOf('ledger'))('$set: a pending attempt is undone, and its config still fits', async ({ path }) => {
  const { repo, state: runDir, facts } = open(path);

  await optimizeRestore({ runDir });
  await optimizeFinish({ runDir, metric: 70, guard: 'fail', decision: 'reverted' });

  expect(read(repo, 'score.txt')).toBe('90\n');
  expect(await optimizeResume({ runDir, config: facts.config })).toMatchObject({ next_iteration: 4, best_metric: 90 });
});
