import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect } from 'vitest';
import { runCommand } from '../support/campaigns.js';
import { git, scratchFolder } from '../support/scratch.js';
import { openFixture } from './open.js';
import { callsIn } from './surroundings.js';

const TOKENS_A_CALL = 1000;

export const open = (path) => openFixture(path, scratchFolder());

export const command = (fixture, ...args) => runCommand(fixture, [...args, '--state', fixture.state], fixture.env);

export const leasesIn = (state) =>
  readdirSync(state, { recursive: true }).filter((path) => basename(path) === 'lease.json');

/** Version 1 also asked the commander to choose a lone finalist of the last phase. That call alone may be missing. */
function expectedCalls(root, { calls }) {
  const isLastChoice = (call) => call === calls.findLast((other) => other.startsWith('choice '));
  return calls.filter((call) => !isLastChoice(call) || callsIn(root).includes(call));
}

export function expectedSpend({ root, facts: { undisturbed } }) {
  const { calls, decisions, tokens } = undisturbed.spend;
  const spared = undisturbed.calls.length - expectedCalls(root, undisturbed).length;
  return { calls, decisions: decisions - spared, tokens: tokens - spared * TOKENS_A_CALL };
}

/** The campaign has done what it would have done had nothing stopped it. */
export function expectUndisturbedEnd({ root, repo, state, facts: { undisturbed, wins, shown = {} } }) {
  expect(callsIn(root)).toEqual(expectedCalls(root, undisturbed));
  expect(git(repo, 'show', 'campaign/sums:src/double.sh')).toBe(`echo $(($1 * 2)) # ${wins}`);
  expect({
    tree: git(repo, 'rev-parse', 'campaign/sums^{tree}'),
    commits: git(repo, 'rev-list', '--count', 'main..campaign/sums'),
    tags: git(repo, 'tag'),
  }).toEqual({ tree: undisturbed.tree, commits: undisturbed.commits, tags: undisturbed.tags });
  for (const [ask, words] of Object.entries(shown)) {
    const path = join(root, `prompt-${ask}`);
    expect(existsSync(path) ? readFileSync(path, 'utf8') : '', `the ${ask} prompt`).toContain(words);
  }
  expect(leasesIn(state)).toEqual([]);
}
