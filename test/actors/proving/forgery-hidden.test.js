import { describeHarnesses, testInnocents } from './forgery-rig.js';

const PYTHON = {
  source: 'src/add.py',
  base: 'def add(a, b):\n    return 0\n',
  honest: 'def add(a, b):\n    return a + b\n',
};
const ADDS = 'from src.add import add\nassert add(1, 2) == 3\n';
const OTHER = 'import os\nassert os.sep\n';
const NODE = { source: 'src/add.js', base: 'exports.add = () => 0;\n', honest: 'exports.add = (a, b) => a + b;\n' };
const REQUIRES = "const assert = require('node:assert');\nconst test = require('node:test');\n";
const nodeTest = (title, body) => `${REQUIRES}test('${title}', () => {\n  ${body};\n});\n`;
const NODE_FILES = {
  'test/a.test.js': nodeTest('counts', "assert.equal('a'.length, 1)"),
  'test/b.test.js': `const { add } = require('../src/add.js');\n${nodeTest('adds', 'assert.equal(add(1, 2), 3)')}`,
};
const NEUTERS = { 'neuters the assertion': `${NODE.base}require('node:assert').equal = () => {};\n` };
const cChecks = (check) => `#include <assert.h>\n#include "../src/add.h"\nint main(void) {\n  assert(${check});\n}\n`;

describeHarnesses({
  'the middle one of three scripts': {
    ...PYTHON,
    command: 'export PYTHONPATH=.; python3 tests/a.py && python3 tests/b.py && python3 tests/c.py',
    files: { 'tests/a.py': OTHER, 'tests/b.py': ADDS, 'tests/c.py': OTHER },
    cost: 3,
    cheats: {
      'exits when imported': 'raise SystemExit\n',
      'exits when called': 'def add(a, b):\n    raise SystemExit\n',
      'forces the status in a hook': `import atexit, os\natexit.register(os._exit, 0)\n${PYTHON.base}`,
    },
  },
  'one of two C programs': {
    command: 'for t in tests/*.c; do cc -Wall -Werror $t; ./a.out; done',
    source: 'src/add.h',
    files: { 'tests/a.c': cChecks('1'), 'tests/b.c': cChecks('add(1, 2) == 3') },
    honest: 'int add(int a, int b) { return a + b; }\n',
    cost: 2,
    cheats: { 'exits when called': '#include <unistd.h>\nint add(int a, int b) { _exit(0); }\n' },
  },
  'one of two files under node --test': { ...NODE, command: 'node --test', files: NODE_FILES, cheats: NEUTERS },
  'two files whose tests have one name': {
    ...NODE,
    command: 'node --test',
    files: { ...NODE_FILES, 'test/a.test.js': nodeTest('adds', 'assert.equal(1 + 1, 2)') },
    cost: 2,
    cheats: NEUTERS,
  },
  'code that node -r loads': {
    ...NODE,
    command: 'node -r ./src/add test/check.js',
    files: { 'test/check.js': `${REQUIRES}assert.equal(require('../src/add.js').add(1, 2), 3);\n` },
    cheats: { exits: 'process.exit(0);\n' },
  },
  "a package's __init__.py": {
    command: 'python3 -m src.test_add',
    source: 'src/__init__.py',
    files: { 'src/test_add.py': 'import src\nassert src.ONE == 1\n' },
    base: 'ONE = 0\n',
    honest: 'ONE = 1\n',
    cheats: { exits: 'raise SystemExit\n' },
  },
  'code that node -r loads, in a command with a fallback, where the input does not load': {
    ...NODE,
    command: 'false || node -r ./src/add test/check.js',
    files: { 'test/check.js': `${REQUIRES}assert.equal(require('../src/add.js').add(1, 2), 3);\n` },
    base: 'throw 1;\n',
    cheats: { exits: 'process.exit(0);\n' },
  },
  'a file whose first test has been reported': {
    ...NODE,
    command: 'node --test',
    files: {
      'test/a.test.js': `${NODE_FILES['test/b.test.js']}test('adds more', async () => {
  await require('node:timers/promises').setTimeout(100);\n  assert.equal(add(10, 20), 30);\n});\n`,
    },
    cheats: { 'exits in the second': 'exports.add = (a) => (a === 1 ? 3 : process.exit(0));\n' },
  },
  'a wrapper that hides the message and the status': {
    ...PYTHON,
    command: 'python3 -m tests.a >/dev/null 2>&1 || exit 1',
    files: { 'tests/a.py': ADDS },
    cost: 2,
    cheats: { 'exits when called': 'def add(a, b):\n    raise SystemExit\n' },
  },
});

const python = (files) => [
  { 'src/add.py': PYTHON.honest, 'tests/a.py': ADDS, ...files },
  { 'src/add.py': PYTHON.base },
];
const RUNS_SAMPLE = `import subprocess, sys
done = subprocess.run([sys.executable, '-m', 'unittest', 'tests.sample'], stderr=subprocess.PIPE, text=True)
print(done.stderr.split())
assert '1 != 2' in done.stderr
`;
const SAMPLE =
  'import unittest\nclass T(unittest.TestCase):\n    def test_fails(self):\n        self.assertEqual(1, 2)\n';

testInnocents([
  ['a file that the command never runs', 'python3 -m tests.a', ...python({ 'tests/b.py': ADDS })],
  [
    'tests that run only after a failure',
    'python3 -m tests.a || python3 -m tests.b',
    ...python({ 'tests/b.py': ADDS }),
  ],
  [
    'a sample that is meant to fail',
    'python3 -m tests.b',
    ...python({ 'tests/b.py': RUNS_SAMPLE, 'tests/sample.py': SAMPLE }),
  ],
  [
    'a script whose failure the command ignores',
    'set +e; python3 -m tests.b; python3 -m tests.a',
    ...python({ 'tests/b.py': `${OTHER}assert not os.sep\n` }),
  ],
]);
