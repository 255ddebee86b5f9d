import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createReport, readEvents, readStatus, startCampaign } from '../../index.ts';
import { git } from '../support/scratch.js';
import { command, expectedSpend, expectUndisturbedEnd, open } from './checks.js';
import { fixturesOf } from './open.js';

const WAYS = {
  async 'its state folder alone'({ state, env, facts }) {
    expect(await startCampaign({ state, env, ...facts.resume }).result).toMatchObject({ status: 'complete' });
  },
  async 'its plan or mission given again'({ repo, state, env, facts }) {
    const options = { repo, state, env, ...facts.source, ...facts.resume };
    expect(await startCampaign(options).result).toMatchObject({ status: 'complete' });
  },
  async 'run --plan'(fixture) {
    const path = join(fixture.root, 'plan.json');
    writeFileSync(path, JSON.stringify(fixture.facts.source.plan));
    expect(await command(fixture, 'run', '--plan', path, '--no-sandbox')).toMatchObject({ code: 0 });
  },
  async 'the command that its release advised'(fixture) {
    const advice = fixture.facts.next.at(-1).replace(` --state ${fixture.state}`, '');
    expect(await command(fixture, ...advice.split(' ').slice(1))).toMatchObject({ code: 0 });
  },
};

const [ALONE, AGAIN, RUN_PLAN, ADVISED] = Object.keys(WAYS);
const WAYS_BY_FIXTURE = {
  'awaiting-approval': [ADVISED, AGAIN],
  'pending-checkpoint': [ADVISED],
  'calls-spent': [ADVISED],
  'stop-guard': [ADVISED],
  killed: [RUN_PLAN],
  complete: [RUN_PLAN],
  harness: [AGAIN],
  refute: [AGAIN],
  'second-phase': [AGAIN],
  'window-spent': [AGAIN],
  'generations-spent': [AGAIN],
  'commander-choice': [AGAIN],
};

describe.each(fixturesOf('campaign'))('$set $name', ({ name, path }) => {
  test.each(WAYS_BY_FIXTURE[name] ?? [ALONE])('ends with no repeated call, and reports, from %s', async (way) => {
    const fixture = open(path);
    const { state, facts } = fixture;

    await WAYS[way](fixture);

    expectUndisturbedEnd(fixture);
    expect(readStatus({ state })).toMatchObject({ status: 'complete', ...expectedSpend(fixture) });
    expect(readEvents({ state }).slice(0, facts.events.length)).toMatchObject(facts.events);
    expectWholeReport(fixture);
  });
});

function expectWholeReport(fixture) {
  const { repo, state } = fixture;
  const { undisturbed, wins } = fixture.facts;
  const { markdown, html } = createReport({ state });
  const { calls, decisions, tokens } = expectedSpend(fixture);
  const findings = readEvents({ state }).flatMap(({ type, title }) => (type === 'finding.raised' ? title : []));
  const commits = git(repo, 'rev-list', 'main..campaign/sums').split('\n');
  for (const words of [`# ${wins}`, ...findings, ...commits.map((commit) => commit.slice(0, 7))]) {
    expect(markdown).toContain(words);
    expect(html).toContain(words);
  }
  expect(markdown).toContain(`>${undisturbed.rounds} rounds<`);
  expect(markdown).toContain(`| ${calls + decisions} | ${tokens.toLocaleString('en-US')} |`);
}
