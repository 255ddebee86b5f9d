import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createReport, editedOffer, listAgents, readCampaignFrontiers, readEvents, readStatus } from '../../index.ts';
import { readTree } from './archive.js';
import { command, open } from './checks.js';
import { fixturesOf } from './open.js';
import { nextCommandsIn } from './surroundings.js';

test.each(fixturesOf('campaign'))(
  '$set $name reads as it did in its release, and stays untouched',
  async ({ path }) => {
    const fixture = open(path);
    const { root, state, facts } = fixture;
    const before = readTree(root);

    expect(readStatus({ state })).toMatchObject(facts.overview);
    expect(readStatus({ state }).spend).toMatchObject({ tokens: facts.overview.tokens, dollars: null });
    expect(listAgents({ state, unit: '3' }).length > 0).toBe(facts.overview.calls > 0);
    expect(readEvents({ state })).toMatchObject(facts.events);
    expect(readCampaignFrontiers({ state })).toMatchObject(facts.frontiers);
    expect(createReport({ state }).markdown).toContain('# Campaign sums');
    const { code, stdout } = await command(fixture, 'status');
    expect([code, nextCommandsIn(stdout.replaceAll("'", ''))]).toEqual([0, facts.next]);

    expect(readTree(root)).toEqual(before);
  },
);

test.each(fixturesOf('campaign').filter(({ name }) => name === 'awaiting-approval'))(
  '$set: an edit to the plan file that was on offer is noticed',
  ({ path }) => {
    const { state } = open(path);
    const offered = join(state, 'plan.yaml');
    expect(editedOffer(state)).toBeUndefined();

    writeFileSync(offered, readFileSync(offered, 'utf8').replace('Multiply.', 'Add.'));

    expect(editedOffer(state)).toBe(offered);
  },
);
