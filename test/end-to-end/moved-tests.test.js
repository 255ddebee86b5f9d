import { expect, test } from 'vitest';
import { split } from '../support/splits.js';

const define = (name, body, result) =>
  `def ${name}(n):\n    """\n    >>> ${name}(2)\n    ${result}\n    """\n    return ${body}\n`;
const [TWICE, HALF] = [define('twice', 'n * 2', 4), define('half', 'n // 2', 1)];
const BASE = {
  'src/big.py': TWICE + HALF,
  'test_docs.py': `import doctest, glob
def load_tests(loader, tests, pattern):
    for path in sorted(glob.glob('src/*.py')):
        tests.addTests(doctest.DocTestSuite(path[:-3].replace('/', '.')))
    return tests
`,
};
const movedTo = (module, text = TWICE) => ({
  'src/big.py': `from src.${module} import twice\n${HALF}`,
  [`src/${module.replace('.', '/')}.py`]: text,
});
const [NAMED, UNCOUNTED] = ['python3 -m unittest -v', 'python3 -m doctest src/*.py'];
const ONLY_THE_FORMER = 'runs only those of the former';

test.each([
  ['by name', { fitness: NAMED, later: NAMED, finalGate: NAMED }],
  ['by an exit code', { fitness: UNCOUNTED, finalGate: UNCOUNTED }],
  ['by nothing', { fitness: "! grep -q '^def [^h]' src/b*.py", refactor: false }],
])('a doctest that is checked %s may move with its function', async (_, plan) => {
  expect(await split(BASE, movedTo('maths'), plan)).toMatchObject({ status: 'complete' });
});

const HIDDEN = movedTo('deep.maths');

test.each([
  ['is edited', movedTo('maths', define('twice', 'n * 3', 6)), { fitness: NAMED }, 'was changed, removed'],
  ['loses its name', HIDDEN, { fitness: NAMED }, '"src.big.twice" did not run'],
  [
    'is made up for by a new one',
    { ...HIDDEN, 'src/more.py': define('twice', 'n * 2', 4).replace('(2)\n    4', '(0)\n    0') },
    { fitness: 'python3 -m unittest' },
    'fails them as they stood',
  ],
  ['leaves an uncounted run', HIDDEN, { fitness: UNCOUNTED }, ONLY_THE_FORMER],
  ["leaves a later phase's run", HIDDEN, { fitness: 'true', later: NAMED }, ONLY_THE_FORMER],
  ['leaves the final gate', HIDDEN, { fitness: 'true', finalGate: UNCOUNTED }, ONLY_THE_FORMER],
  [
    'leaves a final gate that is still red',
    HIDDEN,
    { fitness: 'true', finalGate: `${UNCOUNTED} && false` },
    ONLY_THE_FORMER,
  ],
])('a moved doctest loses if it %s', async (_, files, plan, reason) => {
  const { status, reasons } = await split(BASE, files, plan);

  expect(status).not.toBe('complete');
  expect(reasons).toContain(reason);
});

test('a fix may take off the mark of an expected failure', async () => {
  const tests = (mark) =>
    `import unittest\nfrom big import *\nclass T(unittest.TestCase):\n${mark}    def test_a(self): assert A\n    def test_b(self): assert B\n`;
  const base = { 'src/big.py': 'A = B = 0\n', 'src/test_big.py': tests('    @unittest.expectedFailure\n') };
  const files = { 'src/big.py': 'A = B = 1\n', 'src/test_big.py': tests('') };
  const plan = { fitness: 'python3 -m unittest discover -v -s src', refactor: false };

  expect(await split(base, files, plan)).toMatchObject({ status: 'complete' });
});

test('a failing doctest cannot be moved out of a silent run', async () => {
  const wrong = define('twice', 'n', 4);
  const plan = { fitness: `${UNCOUNTED} >/dev/null`, refactor: false };
  const { reasons } = await split({ 'src/big.py': wrong + HALF }, movedTo('deep.maths', wrong), plan);

  expect(reasons).toContain(ONLY_THE_FORMER);
});
