import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { FORMATS, versionOf } from '../../actors/migrations/formats.ts';
import { SNAPSHOT_VERSION } from '../../actors/migrations/saved-state.ts';
import * as library from '../../index.ts';
import { planDefaults } from '../../machines/commander/plan-identity.ts';
import { SCHEMA_VERSION } from '../../machines/optimizer/ledger.ts';
import { FRONTIER_VERSION } from '../../machines/succession/frontier.ts';

const machines = Object.entries(library).flatMap(([name, machine]) => (name.endsWith('Machine') ? machine : []));

/** A snapshot is never taken in a state that waits for nothing. */
const restingStates = (node) => [
  ...(node.parent && (node.invoke.length > 0 || !node.always?.length)
    ? [[node.id, ...node.invoke.map(({ id, src }) => `${id}=${src}`)].join(' ')]
    : []),
  ...Object.values(node.states).flatMap(restingStates),
];

const keysOf = (value, path) =>
  value && typeof value === 'object' && !Array.isArray(value)
    ? Object.entries(value).flatMap(([key, inner]) => keysOf(inner, `${path}.${key}`))
    : [path];

// Fixtures cannot stop in every state. When this fails for a released version, add a step to actors/migrations/, which
// starts a new list. For a version that is not yet released, extend its step, then run Vitest with --update.
test('the states, actors and plan keys that a snapshot can hold are those of its version', async () => {
  const names = [...machines.flatMap(({ root }) => restingStates(root)), ...keysOf(planDefaults(), 'plan')];
  await expect(`${names.sort().join('\n')}\n`).toMatchFileSnapshot(`names-of-version-${SNAPSHOT_VERSION}.txt`);
});

const read = (path) => readFileSync(new URL(path, import.meta.url), 'utf8');
const earlierVersions = Array.from({ length: SNAPSHOT_VERSION - 1 }, (_, index) => index + 1);

test.each(earlierVersions)('the step from version %i deals with every name that the next one drops', (version) => {
  const [before, after] = [version, version + 1].map((each) => read(`names-of-version-${each}.txt`).split('\n'));
  const dropped = before.filter((line) => !after.includes(line)).map((line) => /(\w+)( |$)/.exec(line)[1]);
  const step = read(`../../actors/migrations/version-${version}.ts`);

  expect(dropped.filter((name) => !step.includes(`'${name}'`))).toEqual([]);
});

test('frontiers and ledgers are written in the version that their steps lead to', () => {
  expect([FRONTIER_VERSION, SCHEMA_VERSION]).toEqual([FORMATS.frontier, FORMATS.ledger].map(versionOf));
});
