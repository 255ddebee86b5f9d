import { expect, test } from 'vitest';
import { isStale } from '../../../adapters/workspaces/stale-outputs.ts';

test.each([
  ['npm ci', 'node_modules', false],
  ['npm ci && npm run build', 'dist', true],
  ['.venv/bin/pip install -r requirements.txt', '.venv', false],
  ['.venv/bin/pip install -e .', '.venv', false],
  ['.venv/bin/pip install .', '.venv', true],
  ['uv pip install ".[test]"', '.venv', true],
  ['uv sync --no-editable', '.venv', true],
])('with no access times, the output of `%s` in %s is stale after an edit: %s', (command, root, expected) => {
  const difference = { edited: ['src/code'], addedOrRemoved: [], newFolders: [] };

  expect(isStale({ roots: [root] }, difference, { command, isProof: false })).toBe(expected);
});
