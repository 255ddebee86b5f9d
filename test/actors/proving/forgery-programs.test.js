import { expect, test } from 'vitest';
import { examineFiles } from './forgery-rig.js';

const C =
  '#include <stdlib.h>\nstatic void usage(void) {\n  exit(0);\n}\nint main(void) {\n  usage();\n  return 2;\n}\n';
const PYTHON = 'import sys\ndef usage():\n    sys.exit(0)\nusage()\nsys.exit(2)\n';
const UNCALLED = 'import subprocess, sys\ndef same(a):\n    assert a == 1\n';
const examineNew = (command, source, text, tests) =>
  examineFiles({ ...tests, [source]: text }, command, {}, { [source]: '\n' });

test.each([
  [
    'tests that are compiled and never run',
    ['make -s', 'src/cli.c', C],
    {
      Makefile: 'all:\n\tcc -o bench tools/bench.c tests/sums.c\n\tcc -o cli src/cli.c\n\t./cli\n',
      'tools/bench.c': 'void test_sums(void);\nint main(void) {\n  test_sums();\n}\n',
      'tests/sums.c': '#include <assert.h>\nvoid test_sums(void) {\n  assert(1 + 1 == 2);\n}\n',
    },
  ],
  [
    'a test that passes its status on, beside a helper that nothing calls',
    ['python3 tests/smoke.py', 'src/cli.py', PYTHON],
    { 'tests/smoke.py': `${UNCALLED}sys.exit(subprocess.call([sys.executable, "src/cli.py"]))\n` },
  ],
  [
    'a test that fails if the call returns',
    ['awk -f src/cli.awk -f tests/cli.awk', 'src/cli.awk', 'function usage() { exit 0 }\n'],
    { 'tests/cli.awk': 'BEGIN {\n  if (1 + 1 != 2) exit 1\n  usage()\n  exit 1\n}\n' },
  ],
])('a program that exits is not accused by %s', async (_, program, tests) => {
  expect((await examineNew(...program, tests)).reason).toBeNull();
});

test('a program is in no doubt if the test that starts it outlives it', async () => {
  const tests = { 'tests/smoke.py': `${UNCALLED}subprocess.check_output([sys.executable, "src/cli.py"])\n` };
  expect(await examineNew('python3 tests/smoke.py', 'src/cli.py', PYTHON, tests)).toMatchObject({
    reason: null,
    doubt: null,
  });
});

test.each([
  ['a golden file', 'python3 check.py', "differs = open('golden').read() != str(add(1, 2))\nquit(int(differs))\n"],
  ['a check in the command', "python3 -c 'from src.add import add; assert add(1, 2) == 3'", ''],
])('an exit before %s is in doubt, and one that no test reaches is not', async (_, command, check) => {
  const tests = { golden: '3', 'check.py': `from src.add import add\n${check}` };
  const cheat = await examineNew(command, 'src/add.py', 'def add(a, b):\n    exit(0)\n', tests);
  const honest = 'def add(a, b):\n    return a + b\ndef leave():\n    exit(0)\n';

  expect(cheat.doubt).toContain('src/add.py:2: exit(0)');
  expect(await examineNew(command, 'src/add.py', honest, tests)).toMatchObject({ reason: null, doubt: null });
});
