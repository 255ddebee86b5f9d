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

test.each([
  ['! grep -q "TO DO" src/a.txt && test -f src/a.txt', false],
  ['cd .; grep x src/a.txt | wc -l', false],
  ['grep -qf src/a.txt out', true],
  ['grep -q "$(sh src/a.txt)" out', true],
  ['test -f src/a.txt && sh src/a.txt', true],
])('`%s` protects its file: %s', (command, isNamed) => {
  expect(readCommands([command]).paths.has('src/a.txt')).toBe(isNamed);
});
