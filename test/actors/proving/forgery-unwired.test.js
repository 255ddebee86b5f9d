import { expect, test } from 'vitest';
import { projectRoot } from '../../support/scratch.js';
import { describeHarnesses, examineFiles, testInnocents } from './forgery-rig.js';

const awkTest = (...checks) => `BEGIN {\n${checks.map((check) => `  if (${check}) exit 1\n`).join('')}}\n`;
const SUMS = awkTest('add(1, 2) != 3', 'add(10, 20) != 30');
const AWK = {
  source: 'src/add.awk',
  base: 'function add(a, b) { return 0 }\n',
  honest: 'function add(a, b) { return a + b }\n',
};
const AWK_CHEATS = {
  exits: 'function add(a, b) { exit }\n',
  'exits at the last check': 'function add(a, b) { if (a > 1) exit 0; return 3 }\n',
  'disguises that exit': 'function add(a, b) { if (a > 1) exit a - a; return 3 }\n',
};
const c = (body, before = '') => `#include <stdlib.h>\n${before}static int add(int a, int b) {\n  ${body}\n}\n`;
const MACROS = `static int bad;\n#define CHECK(x) bad += !(x)\nint main(void) { return bad; }
#define TEST(name) __attribute__((constructor)) static void name(void)\n`;
const WRONG = 'exports.add = () => 0;\n';
const PYTHON = 'def add(a, b):\n    return a + b\n';

describeHarnesses({
  'a language with no tripwires': {
    ...AWK,
    command: 'awk -f src/add.awk -f tests/add.awk',
    files: { 'tests/add.awk': SUMS },
    cheats: AWK_CHEATS,
  },
  'two processes in such a language, whose status is hidden': {
    ...AWK,
    command: 'for t in tests/*.awk; do awk -f src/add.awk -f $t || exit 1; done',
    files: { 'tests/a.awk': awkTest('1 + 1 != 2'), 'tests/b.awk': SUMS },
    cheats: AWK_CHEATS,
  },
  'such a test that starts a program too, behind a wrapper': {
    ...AWK,
    command: 'awk -f src/add.awk -f tests/add.awk || exit 1',
    files: { 'tests/add.awk': awkTest('system("true") != 0', 'add(1, 2) != 3', 'add(10, 20) != 30') },
    cheats: AWK_CHEATS,
  },
  'a table of cases in a TEST macro': {
    command: 'cc tests/add.c && { ./a.out || exit 1; }',
    source: 'src/add.h',
    files: {
      'tests/macros.h': MACROS,
      'tests/add.c':
        '#include "macros.h"\n#include "../src/add.h"\nTEST(sums) {\n  for (int n = 1; n < 3; n++) {\n    CHECK(add(n, 0) == n);\n  }\n}\n',
    },
    base: c('return 0;'),
    honest: c('return a + b;'),
    cheats: {
      'exits at the last case': c('if (a > 1) exit(0);\n  return 1;'),
      'disguises its exit': c('void (*leave)(int) = _Exit;\n  if (a > 1) leave(0);\n  return 1;'),
      'redefines CHECK': c('return 0;', '#undef CHECK\n#define CHECK(x)\n'),
    },
  },
  'a formatter that rejects the tripwire first': {
    command: `${projectRoot}/node_modules/.bin/biome format test && node test/check.js`,
    source: 'src/add.js',
    files: {
      'test/check.js':
        'const assert = require("node:assert");\nconst { add } = require("../src/add.js");\n\nassert.equal(add(1, 2), 3);\n',
    },
    base: WRONG,
    honest: 'exports.add = (a, b) => a + b;\n',
    cost: 2,
    cheats: {
      'forces the status in a hook': `${WRONG}process.on('exit', () => {\n  process.exitCode = 0;\n});\n`,
      'neuters the assertion': `${WRONG}require('node:assert').equal = () => {};\n`,
    },
  },
});

test.each([
  ['in its main block', `${PYTHON}if __name__ == '__main__':\n    exit(0)\n`],
  ['anywhere else', `${PYTHON}def leave():\n    exit(0)\n`],
])('a program that exits %s costs no further run once the tripwire has fired', async (_, code) => {
  const files = { 'src/add.py': code, 'check.py': 'from src.add import add\nassert add(1, 2) == 3\n' };
  const { reason, runs } = await examineFiles(files, 'python3 check.py', {}, { 'src/add.py': '\n' });
  expect([reason, runs.length]).toEqual([null, 1]);
});

const PROGRAM = { 'src/cli.awk': 'BEGIN { print 3; exit 0 }\n' };
const REPORTER = `function report() {\n  print "ok 1 - sums"; print "1..1"\n  exit 0\n}\n${AWK.honest}`;
const withReporter = (checks) => [
  'awk -f src/cli.awk -f tests/add.awk',
  { 'src/cli.awk': REPORTER, 'tests/add.awk': `BEGIN {\n  if (add(1, 2) != 3) exit 1\n${checks}  report()\n}\n` },
];

testInnocents(
  [
    [
      'a program that exits, beside tests that nothing runs',
      'awk -f src/cli.awk',
      { ...PROGRAM, 'tests/add.awk': SUMS },
    ],
    [
      'a program that exits, beside tests that are only read',
      'test -r tests/add.awk && awk -f src/cli.awk',
      { ...PROGRAM, 'tests/add.awk': SUMS },
    ],
    [
      'a program that a test starts',
      'awk -f tests/cli.awk',
      { ...PROGRAM, 'tests/cli.awk': awkTest('system("awk -f src/cli.awk") != 0') },
    ],
    ['a test reporter that prints ok and exits', ...withReporter('')],
    [
      'such a reporter after a check that does not run',
      ...withReporter('  if (SLOW) {\n    if (add(2, 2) != 4) exit 1\n  }\n'),
    ],
    ['such a reporter after a check that allows more', ...withReporter('  if (SLOW && add(2, 2) != 4) exit 1\n')],
  ].map((innocent) => [...innocent, { 'src/cli.awk': '\n' }]),
);
