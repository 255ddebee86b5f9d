import { beforeAll, describe, expect, it } from 'vitest';
import { simulate } from './campaign.js';
import { storyOf } from './story.js';
import { GATE, times, worldOf } from './world/world.js';

const RARE = {
  'a repair of the gate also fixes a defect that was set aside': [2349],
  'a repair fixes a defect that was set aside, and no finding of its own round': [12506],
  'a partial repair loses to one that passed an unsteady reproducer by luck': [20480],
  "the gate's own flakiness fails the only right tree": [1147, 2207, 10202],
  'a repair turns out flaky, and an earlier tree is right': [2262, 11456],
  'one lineage pauses while another has a champion': [10911],
};
const SEEDS = [...times(40, (index) => index + 1), ...Object.values(RARE).flat()];

describe('campaigns in worlds that fail at random', () => {
  const campaigns = [];
  const judged = (kind) =>
    campaigns
      .filter(({ verdict }) => verdict.kind === kind)
      .map(({ seed, verdict }) => `npm run simulate -- --only ${seed}: ${verdict.cause}`);

  beforeAll(async () => {
    for (const seed of SEEDS) campaigns.push(await simulate(seed));
  }, 600_000);

  it('complete within the default budget whenever a unit made a right tree', () => {
    expect(judged('dead end')).toEqual([]);
  });

  it('never commit a tree that lacks what is owed', () => {
    expect(judged('wrong commit')).toEqual([]);
  });

  it('meet every kind of fault', () => {
    const faults = campaigns.flatMap((campaign) => Object.keys(campaign.faults)).join('\n');
    for (const kind of ['gate: red', 'cannot run', 'unsatisfiable', 'judge: junk', 'call: cut', 'call: overloaded'])
      expect(faults).toContain(kind);
  });

  it('go the same way for the same seed', async () => {
    for (const campaign of campaigns.slice(0, 3))
      expect(storyOf(await simulate(campaign.seed))).toBe(storyOf(campaign));
  });
});

describe('the oracle', () => {
  const smallSeeds = times(500, (index) => worldOf(index + 1))
    .filter(({ phases, coders }) => phases.length === 1 && coders.breaking > 0.15)
    .map(({ seed }) => seed);

  /** Whether a campaign that keeps both promises gets this verdict once each trial is changed on its way to the worker. */
  async function finds(kind, cause, change) {
    const tamper = (worker) => ({ ...worker, runChecks: (trial, signal) => worker.runChecks(change(trial), signal) });
    for (const seed of smallSeeds) {
      const { verdict } = await simulate(seed, tamper);
      if (verdict.kind === kind && verdict.cause.includes(cause) && (await simulate(seed)).verdict.kind === 'held')
        return true;
    }
    return false;
  }
  const replacing = (isReplaced, command) => (trial) => ({
    ...trial,
    checks: trial.checks.map((check) => (isReplaced(check, trial) ? { ...check, command } : check)),
  });

  it('catches a gate that always says green', async () => {
    const change = replacing(({ command }) => command === GATE, ':');
    expect(await finds('wrong commit', 'a broken gate', change)).toBe(true);
  });

  it('catches reproducers that always say green', async () => {
    const change = replacing(({ isReproducer }) => isReproducer, ':');
    expect(await finds('wrong commit', 'a reported defect', change)).toBe(true);
  });

  it('catches a gate that no candidate can pass', async () => {
    const change = replacing(({ command }, { tree, input }) => command === GATE && tree !== input, './gone.sh');
    expect(await finds('dead end', 'a right tree', change)).toBe(true);
  });
});
