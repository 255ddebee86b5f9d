import { expect, test } from 'vitest';
import { readCommands } from '../../../machines/round/command-files.ts';

test.each([
  ['npx biome check code.ts && node named.js'],
  ['eslint -c named.js "code.ts"'],
  ['python -m mypy --config-file=named.js code.ts'],
  ['node run.js --style standard named.js'],
])('"%s" names what it runs or is configured by, and not the code that it lints', (command) => {
  const { paths } = readCommands([command]);
  expect([paths.has('named.js'), paths.has('code.ts')]).toEqual([true, false]);
});
