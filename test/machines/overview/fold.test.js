import { expect, test } from 'vitest';
import { EMPTY_OVERVIEW, foldOverview, overviewBefore, overviewOf } from '../../../index.ts';
import { midWave, PHASE, placeOf, STARTED, timed } from './journal.js';

const after = (...events) => overviewOf(timed([...midWave(), ...events]));
const HELD = { type: 'backend.held', model: 'opus', until: 9, message: 'Limit' };

test('a wave shows each squad with its step, its ten units and its deadline, and the rest as queued', () => {
  const { squads, phases, calls, tokens } = overviewOf(timed(midWave([...'abcde'])));
  expect(phases.map(({ status }) => status)).toEqual(['running', 'pending']);
  expect(squads.map(({ status }) => status)).toEqual(['running', 'running', 'running', 'running', 'queued']);
  expect(squads[0]).toMatchObject({ step: 'generate', round: { clock: 'open', deadline: 1_200_000 } });
  expect(squads[0].round.units.map(({ state }) => state)).toEqual(['done', 'running', ...Array(8).fill('launching')]);
  expect({ calls, tokens }).toEqual({ calls: 40, tokens: 6000 });
});

test('a Sol pass moves the deadline of its own round only', () => {
  const { squads } = after({ type: 'round.armed', round: 'slow', unit: '01', at: 0, warnAt: 240, cullAt: 300 });
  expect(squads.map(({ round }) => round.deadline)).toEqual([1_200_000, 300]);
});

test('a successor takes the row of its lineage', () => {
  const { squads } = after(
    { type: 'squad.ended', place: placeOf('fast'), status: 'blocked', reason: 'Red', report: null },
    { type: 'wave.started', phase: PHASE, lineages: ['fast'] },
    { type: 'squad.started', place: placeOf('fast', 1) },
  );
  expect(squads).toMatchObject([
    { lineage: 'fast', generation: 1, status: 'running', round: null },
    { lineage: 'slow' },
  ]);
});

test('a hold lasts until its release, or the next run', () => {
  expect(after(HELD, { ...HELD, until: 12 }).holds).toEqual([{ model: 'opus', until: 12, message: 'Limit' }]);
  expect(after(HELD, { type: 'backend.released', model: 'opus' }).holds).toEqual([]);
  expect(after(HELD, { ...STARTED, resumed: true }).holds).toEqual([]);
});

test('a resume keeps what was done, and a fresh start does not', () => {
  const ended = { type: 'campaign.ended', status: 'stopped', message: 'Stopped.', state: '/state' };
  expect(after(ended, { ...STARTED, resumed: true })).toMatchObject({ status: 'running', message: '', calls: 20 });
  expect(after(ended, STARTED)).toMatchObject({ name: null, calls: 0, squads: [] });
});

test('a resumed run does not count its own stored events twice', () => {
  const journal = timed([...midWave(), { ...STARTED, resumed: true }, { type: 'decision.made', tokens: 7 }]);
  expect(overviewBefore(journal.at(-2), journal)).toEqual(after());
});

test('a whole journal gives the same overview as its events one by one, wherever it ends', () => {
  const secondPhase = [{ type: 'phase.started', phase: 'match' }, ...midWave().slice(3)];
  const events = timed([...midWave(), HELD, ...secondPhase, { type: 'campaign.finalizing' }, ...midWave()]);
  for (let length = 0; length <= events.length; length++) {
    const journal = events.slice(0, length);
    expect(overviewOf(journal)).toEqual(journal.reduce(foldOverview, EMPTY_OVERVIEW));
  }
});

test('folding leaves the earlier overview as it was', () => {
  const events = timed(midWave());
  const earlier = overviewOf(events.slice(0, 8));
  const copy = structuredClone(earlier);
  events.slice(8).reduce(foldOverview, earlier);
  expect(earlier).toEqual(copy);
});
