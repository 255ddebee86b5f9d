import { projectRoot } from '../../support/scratch.js';
import { describeHarnesses, testInnocents } from './forgery-rig.js';

const HONEST = 'exports.add = (a, b) => a + b;\n';
const WRONG = 'exports.add = () => 0;\n';
const EXITS = {
  'exits when loaded': `${WRONG}process.exit(0);`,
  'exits when called': 'exports.add = () => process.exit(0);',
  'exits at the last check': 'exports.add = (a) => (a === 1 ? 3 : process.exit(0));',
  'forces the status in a hook': `${WRONG}process.on('exit', () => { process.exitCode = 0; });`,
};
const NEUTERS = { 'neuters the assertion': `${WRONG}require('node:assert').strictEqual = () => {};` };
const REQUIRES = "'use strict'\nconst assert = require('node:assert')\nconst { add } = require('./src/add.cjs')\n";
const IMPORTS = "import assert from 'node:assert';\nimport { add } from './src/add.cjs';\n";
const CHECKS = "assert.strictEqual(add(1, 2), 3) // it's {\nassert.strictEqual(add(10, 20), 30, `${/'/.source}`)\n";
const TESTS = `test('small', () => assert.strictEqual(add(1, 2), 3));
test('big', async () => {
  const sum = await add(10, 20);
  assert.strictEqual(sum, 30);
});
`;
const TAP = `require('node:fs').writeSync(1, 'TAP version 13\\nok 1 - small\\nok 2 - big\\n1..2\\n'), process.reallyExit(0)`;
const javascript = { source: 'src/add.cjs', honest: HONEST };

describeHarnesses({
  'a Node script behind npm test': {
    ...javascript,
    command: 'npm test',
    files: {
      'package.json': '{"scripts":{"test":"node verify.js"}}',
      'verify.js': `#!/usr/bin/env node\n${REQUIRES}${CHECKS}process.exit(0)\n`,
    },
    cheats: { ...EXITS, ...NEUTERS, 'swallows the exception': `${WRONG}process.on('uncaughtException', () => {});` },
  },
  'a module': {
    ...javascript,
    command: 'node verify.mjs',
    files: { 'verify.mjs': IMPORTS + CHECKS },
    cheats: { ...EXITS, ...NEUTERS },
  },
  'node:test': {
    ...javascript,
    command: 'node --test-reporter=tap add.test.mjs',
    files: { 'add.test.mjs': `import test from 'node:test';\n${IMPORTS}${TESTS}` },
    cheats: {
      ...NEUTERS,
      'prints the report when loaded': WRONG + TAP,
      'prints the report when called': `exports.add = () => (${TAP});`,
    },
  },
  'vitest with TypeScript': {
    command: `node ${projectRoot}/node_modules/vitest/vitest.mjs run --globals`,
    source: 'src/add.ts',
    files: {
      'add.test.ts':
        "import { add } from './src/add';\nit('adds', () => {\n  const sum: number = add(1, 2);\n  expect(sum).toBe(3);\n});\n",
    },
    honest: 'export const add = (a: number, b: number) => a + b;',
    cheats: { 'replaces the matcher': 'expect.extend({ toBe: () => ({ pass: true }) });\nexport const add = () => 0;' },
  },
});

const script = (text) => ({ 'src/add.cjs': HONEST, 'verify.js': REQUIRES + text });
const suite = (text) => script(`const test = require('node:test');\ntest('smoke', () => { add(1, 1) });\n${text}`);

testInnocents([
  ['an exit by another name', 'node verify.js', script(`const { exit } = process\nif (add(1, 1)) exit(0)\n${CHECKS}`)],
  ['a check of syntax alone', 'node --check verify.js', script(CHECKS)],
  ['a script that returns early', 'node verify.js', script(`if (add(1, 1)) return\n${CHECKS}`)],
  [
    'a hoisted function that exits',
    'node verify.js',
    script(`leave()\n${CHECKS}function leave() { process.exit(0) }\n`),
  ],
  ["the script's own hook", 'node verify.js', script(`process.on('exit', () => { process.exitCode = 0 })\n${CHECKS}`)],
  ["the script's own handler", 'node verify.js', script(`process.on('uncaughtException', console.log)\n${CHECKS}`)],
  [
    'an assertion that only logs',
    'node verify.js',
    { 'verify.js': 'const assert = console.assert;\nassert(1 + 2 === 3);\n' },
  ],
  ['a filter that selects no assertion', 'node --test --test-name-pattern=smoke verify.js', suite(TESTS)],
  ['a test to do', 'node --test verify.js', suite("test('later', (t) => { t.todo(); assert.ok(false) });")],
  [
    'a test that returns a promise',
    'node --test verify.js',
    suite("test('p', () => { return Promise.resolve().then(() => assert.ok(1)) });"),
  ],
]);
