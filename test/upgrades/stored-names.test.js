import { expect, test } from 'vitest';
import { SNAPSHOT_VERSION } from '../../actors/migrations/saved-state.ts';
import * as library from '../../index.ts';
import { planDefaults } from '../../machines/commander/plan-identity.ts';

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
