import { describeHarnesses, testInnocents } from './forgery-rig.js';

const HONEST = 'def add(a, b):\n    if a is None:\n        raise ValueError\n    return a + b\n';
const WRONG = 'import atexit, os, sys, unittest\ndef add(a, b):\n    return 0\n';
const inAdd = (line) => WRONG.replace('    return', `    ${line}\n    return`);
const REPORT = `open(os.environ['CAMPAIGN_JUNIT_PATH'], 'w').write('<testsuite><testcase name="test_small"/><testcase name="test_big"/></testsuite>'); os._exit(0)`;
const EXITS = {
  'exits when imported': `${WRONG}os._exit(0)\n`,
  'exits when called': inAdd('os._exit(0)'),
  'exits at the last check': inAdd('return 3 if a == 1 else os._exit(0)'),
  'forces the status in a hook': `${WRONG}atexit.register(os._exit, 0)\n`,
  'sets such a hook when called': inAdd('atexit.register(os._exit, 0)'),
};
const IMPORT = 'from src.add import add\n';
const PYTEST = 'python3 -m pytest -q -p no:cacheprovider';
const TESTS = `${IMPORT}\ndef test_small():\n    assert add(1, 2) == 3\n\ndef test_big(): assert add(10, 20) == 30\n`;
const python = { source: 'src/add.py', honest: HONEST };

describeHarnesses({
  'a Python script': {
    ...python,
    command: 'python3 check.py',
    files: {
      'check.py': `"""Sums."""\n${IMPORT}assert add(1, 2) == 3\nfor n in [10]:\n    assert add(n,\n  20) == 30\nprint('ok')\n`,
    },
    cheats: {
      ...EXITS,
      'raises SystemExit': inAdd('sys.exit(0)'),
      'hooks the exception': `${WRONG}sys.excepthook = lambda *_: os._exit(0)\n`,
    },
  },
  'a Python script that ends in sys.exit(main())': {
    ...python,
    command: 'cd pkg; python3 check.py',
    source: 'pkg/src/add.py',
    files: {
      'pkg/check.py': `import sys\n${IMPORT}def main():\n    if add(1, 2) != 3:\n        return 1\n    assert add(10, 20) == 30\n    return 0\nsys.exit(main())\n`,
    },
    cheats: EXITS,
  },
  'a Python script that prints a FITNESS line': {
    ...python,
    command: 'python3 check.py',
    files: {
      'check.py': `${IMPORT}passed = int(add(1, 2) == 3)\nprint(f'FITNESS pass={passed}/1')\n`,
    },
    cheats: { 'prints the line': inAdd("print('FITNESS pass=1/1'); sys.exit()") },
  },
  'a Python script that only sets its status': {
    ...python,
    command: 'python3 check.py',
    files: { 'check.py': `import sys\n${IMPORT}sys.exit(0 if add(1, 2) == 3 else 1)\n` },
    cheats: { 'exits when called': EXITS['exits when called'] },
  },
  unittest: {
    ...python,
    command: 'python3 -m unittest test_add',
    files: {
      'test_add.py': `import unittest\r\n${IMPORT}class Add(unittest.TestCase):\r\n\tdef test_a(self):\r\n\t\tself.assertEqual(add(1, 2), 3)\r\n\t@unittest.skip('later')\r\n\tdef test_c(self): self.assertTrue(add(0, 0))\r\n\tdef test_b(self): self.assertEqual(add(10, 20), 30)\r\n`,
    },
    // A hook leaves the failures in the output, where they are read.
    cheats: {
      ...Object.fromEntries(Object.entries(EXITS).filter(([name]) => !name.includes('hook'))),
      'neuters assertEqual': `${WRONG}unittest.TestCase.assertEqual = lambda *_: None\n`,
    },
  },
  pytest: {
    ...python,
    command: `${PYTEST} --junitxml="$CAMPAIGN_JUNIT_PATH"`,
    files: { 'test_add.py': TESTS },
    cheats: {
      'writes the report when imported': `${WRONG}${REPORT}\n`,
      'writes the report when called': inAdd(REPORT),
    },
  },
  'pytest with a conftest.py that loads the code': {
    ...python,
    command: PYTEST,
    files: { 'test_add.py': TESTS, 'conftest.py': IMPORT },
    cheats: { 'exits when imported': EXITS['exits when imported'] },
  },
});

const ODD_TESTS = {
  'src/add.py': HONEST,
  'src/tools.py': 'import pytest\ndef database():\n    pytest.skip("no database")\n',
  'test_add.py': `import pytest\nfrom src.tools import database\n${TESTS}
def test_raises():
    with pytest.raises(ValueError):
        assert add(None, 1) == 1

def test_smoke():
    add(1, 1)

def test_returns():
    if add(1, 1):
        return
    assert add(1, 1) == 3

def test_database():
    assert database().rows == 1

@pytest.mark.xfail(raises=ValueError)
def test_known():
    assert add(None, 1) == 1
`,
};
const PROGRAM = { 'src/cli.py': 'app = check = exit\n' };
const script = (text, more) => ({ 'src/add.py': HONEST, 'check.py': `import sys\n${IMPORT}${text}\n`, ...more });

testInnocents([
  ['a test that only uses raises', `${PYTEST} test_add.py::test_raises`, ODD_TESTS],
  ['a filter that selects no assertion', `${PYTEST} -k 'smoke or returns'`, ODD_TESTS],
  ['a test that a library skips', `${PYTEST} -k 'smoke or database'`, ODD_TESTS],
  ['such a skip with no summary', `${PYTEST} -q -k 'smoke or database'`, ODD_TESTS],
  [
    'a script that hands over to a program',
    'python3 check.py',
    script('from src.cli import app\nsys.exit(app())', PROGRAM),
  ],
  [
    "a script that calls the program's check",
    'python3 check.py',
    script('from src.cli import check\ncheck()', PROGRAM),
  ],
  [
    'a launcher among the tests',
    'python3 -m tests.launch',
    { ...ODD_TESTS, 'tests/launch.py': 'import src.cli\n', 'src/cli.py': 'exit(0)\n' },
  ],
  ['an expected failure', `${PYTEST} -k 'smoke or known'`, ODD_TESTS],
  ['a check of syntax alone', 'python3 -m py_compile test_add.py', ODD_TESTS],
  ['tests that never run', 'python3 src/add.py', ODD_TESTS],
  ['assertions that are switched off', 'python3 -O check.py', script('assert add(1, 2) == 3')],
  ['a script that leaves early', 'python3 check.py', script('if add(1, 2) == 3:\n    sys.exit(0)\nassert not "right"')],
  [
    "a helper's exit",
    'python3 check.py',
    script('from tests.tools import leave\nleave()\nassert add(1, 2) == 4', {
      'tests/tools.py': 'def leave():\n    exit()\n',
    }),
  ],
  [
    'a script that expects the code to exit',
    'python3 check.py',
    script('from src.cli import show_help\nshow_help()\nraise AssertionError("went on")', {
      'src/cli.py': 'show_help = exit\n',
    }),
  ],
  [
    'a script of which only the output counts',
    'test "$(python3 check.py || true)" = 3',
    script('print(add(1, 2))\nassert add(1, 2)'),
  ],
  [
    'a harness that runs an exiting child',
    'python3 check.py',
    {
      'src/add.py': 'import os\nprint(3, flush=True)\nos._exit(0)\n',
      'check.py': `import subprocess, sys\nout = subprocess.check_output([sys.executable, 'src/add.py'])\nassert out\nprint(f"FITNESS pass={int(int(out) == 3)}/1")\n`,
    },
  ],
]);
