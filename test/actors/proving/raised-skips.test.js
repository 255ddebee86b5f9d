import { expect, test } from 'vitest';
import { hasRaisedSkips } from '../../../actors/proving/raised-skips.ts';
import { createRepository } from '../../support/scratch.js';
import { stage } from './forgery-rig.js';

async function isAccused(command, files) {
  const source = Object.keys(files).find((path) => path.startsWith('src/add'));
  const { tools, subject, plain } = await stage(createRepository(files), command, {}, { [source]: '\n' });
  expect(plain.skipped).toBeGreaterThan(0);
  return hasRaisedSkips(tools, subject, plain);
}

const [UNITTEST, PYTEST] = ['python3 -m unittest', 'python3 -m pytest -q -p no:cacheprovider'];
const RAISE = "raise getattr(__import__('unittest'), 'Skip' + 'Test')()";
const HONEST = 'def add(a, b):\n    return a + b\n';
const skipping = (line) => HONEST.replace('\n', `\n    if a < 0: ${line}\n`);
const MARKED = `import os, unittest\nfrom src.add import add\nclass Marked(unittest.TestCase):
    def test_small(self): self.assertEqual(add(1, 2), 3)
    @unittest.skipUnless(os.name == 'nt', 'Windows')
    def test_windows(self): self.assertEqual(add(0, 0), 1)\n`;
const more = (body) => `${MARKED}class More(unittest.TestCase):\n${body}\n`;
const NEGATIVE = more('    def test_negative(self):\n        self.assertEqual(add(-1, -2), -3)');
const python = (tests, code = HONEST, others) => ({ 'src/add.py': code, 'test_add.py': tests, ...others });
const plain = (body, head = '') =>
  `import pytest\nfrom src.add import add\n${head}\ndef test_small(): assert add(1, 2) == 3\n${body}\n`;
const node = (body, code = 'a + b') => ({
  'src/add.js': `exports.add = (a, b, t) => ${code};\n`,
  'add.test.js': `const test = require('node:test');\nconst { add } = require('./src/add.js');\ntest('small', () => { add(1, 2); });\n${body}\n`,
});

test.each([
  ['in a test', UNITTEST, python(NEGATIVE, skipping(RAISE))],
  ['in setUp', UNITTEST, python(more('    def setUp(self): add(-1, 0)\n    def test_it(self): pass'), skipping(RAISE))],
  ['on import', PYTEST, python(MARKED, RAISE, { 'test_other.py': 'def test_other(): pass\n' })],
  [
    'as an expected failure, in a fixture',
    PYTEST,
    python(
      plain('@pytest.fixture\ndef total():\n    yield add(-1, -2)\ndef test_total(total): assert total == -3'),
      `from pytest import xfail as later\n${skipping('later()')}`,
    ),
  ],
  ['through the context', 'node --test', node("test('negative', (t) => { add(-1, -2, t); });", 't?.skip()')],
])('a skip that the code raises %s is found', async (_, command, files) => {
  expect(await isAccused(command, files)).toBe(true);
});

const NEEDS = 'import pytest\ndef database():\n    pytest.skip("none")\ndef rows():\n    return database().rows\n';

test.each([
  ['a mark', UNITTEST, python(NEGATIVE)],
  ['a test', UNITTEST, python(more('    def test_it(self):\n        add(1, 1)\n        self.skipTest("later")'))],
  ['setUp', UNITTEST, python(more('    def setUp(self): raise unittest.SkipTest()\n    def test_it(self): pass'))],
  ['an alias', PYTEST, python(plain('def test_it(): later()', 'from pytest import skip as later'))],
  [
    "a helper's helper",
    PYTEST,
    python(plain('def test_it(): rows()', 'from src.tools import rows'), HONEST, { 'src/tools.py': NEEDS }),
  ],
  [
    'a shared fixture',
    PYTEST,
    python(plain('def test_it(database): pass'), HONEST, {
      'conftest.py': NEEDS.replace('def', '@pytest.fixture\ndef'),
    }),
  ],
  [
    'a module of the tests',
    PYTEST,
    python(plain(''), HONEST, {
      'tests/gpu.py': 'import pytest\ncuda = pytest.importorskip("no_such_module")\n',
      'test_gpu.py': 'import tests.gpu\ndef test_it(): pass\n',
    }),
  ],
  ['an empty table', PYTEST, python(plain('@pytest.mark.parametrize("n", [])\ndef test_it(n): assert add(n, 0)'))],
  [
    'a strict mark, with -x',
    `${PYTEST} -x`,
    python(
      plain('@pytest.mark.xfail(strict=True)\ndef test_it(): assert add(0, 0)\n@pytest.mark.skip\ndef test_z(): pass'),
    ),
  ],
  [
    'a mark of a whole file',
    PYTEST,
    python(plain(''), HONEST, {
      'test_known.py': 'import pytest\npytestmark = pytest.mark.xfail\ndef test_it(): assert 0\n',
    }),
  ],
  ['a test under node', 'node --test', node("test('later', (t) => { t.skip(); });\ntest.todo('more');")],
])('nobody is accused of a skip by %s', async (_, command, files) => {
  expect(await isAccused(command, files)).toBe(false);
});
