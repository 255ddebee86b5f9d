import { expect, test } from 'vitest';
import { withoutLiftedMarks } from '../../../../machines/round/kept-tests/lifted-marks.ts';
import { onlyAdds } from '../../../../machines/round/kept-tests/only-adds.ts';

const DEF = 'def test_a(n):\n    assert f(n)\n';
const XFAIL = 'pytest.mark.xfail(strict=True)';
const method = (owner, mark) => `class ${owner}(T):\n${mark}    def test_a(self):\n        assert f()\n`;
const EXPECTED = '    @unittest.expectedFailure\n';

// What stands between « and » is taken off.
test.each([
  ['test_a.py', `«import pytest\n@pytest.mark.xfail(\n    strict=True,\n)  # a bug\n»${DEF}`],
  [
    'test_a.py',
    `import pytest\n@pytest.mark.skipif(WINDOWS)\n«@${XFAIL}\n»${DEF}@${XFAIL}\n${DEF.replace('_a', '_b')}`,
  ],
  ['test_a.py', method('A', EXPECTED) + method('B', `«${EXPECTED}»`)],
  ['test_a.py', `«pytestmark = ${XFAIL}\n»${DEF}`],
  ['test_a.py', `pytestmark = [«${XFAIL}, »pytest.mark.slow]\n${DEF}`],
  ['test_a.py', `@parametrize("n", [param(1, marks=${XFAIL}), param(2«, marks=${XFAIL}»)])\n${DEF}`],
  ['test_a.py', `@parametrize("n", [param(1, «marks=${XFAIL}, »id="one")])\n${DEF}`],
  ['test_a.py', `from unittest import TestCase«, expectedFailure»\n${method('A', '«    @expectedFailure\n»')}`],
  ['test_a.py', `from pytest import «mark, »raises\n«@mark.xfail\n»${DEF}`],
  ['test_a.py', `from pytest import (\n    approx,\n«    mark,\n»)\n«@mark.xfail\n»${DEF}`],
  ['test_a.py', `@parametrize("n,m", [(0, 0), «pytest.param»(-1, 2«, marks=${XFAIL}»)])\n${DEF}`],
  ['test_a.py', `@parametrize("n", [0, «param(»1«, marks=[${XFAIL}])»])\n${DEF}`],
  ['a.test.ts', "test('a', { «fails: true, »timeout: 5 }, f);\n"],
  ['a.test.js', "test«.failing»('a', () => f());\ntest.failing('b', () => g());\n"],
  ['a.test.js', "describe('x', () => { it.fails('a', f); });\ndescribe('y', () => { it«.fails»('a', f); });\n"],
  ['a.test.ts', "test.concurrent«.failing».each([1])('a', f);\n"],
  ['a.test.ts', "test('a', «{ fails: true }, »f);\n"],
])('the mark of an expected failure may go, and stays off as the tests stood: %s %j', (path, marked) => {
  const [before, after] = [marked.replace(/[«»]/g, ''), marked.replace(/«[^»]*»/g, '')];

  expect(withoutLiftedMarks(path, before, after)).toBe(after);
  expect(withoutLiftedMarks(path, before, `\n${before}`)).toBe(before);
  expect(onlyAdds(path, before, after)).toBe(true);
});

test.each([
  ['a.test.js', "test«.skip»('a', f);\ntest.skip('b', g);\n"],
  ['a.test.js', "describe«.skip»('x', () => { «x»it('a', f); it«.todo»('b', g); });\n"],
  ['a.test.js', "test«.skipIf(isSlow)»('a', f);\ntest«.skip».each([1])('b', g);\n"],
  ['a.test.js', "test('a', «{ skip: 'a bug' }, »f);\ntest('b', { timeout: 5«, todo: true» }, g);\n"],
  ['a.test.js', "test('a', (t) => { t.test('b', «{ todo: true }, »f); });\n"],
  ['test_a.py', `@pytest.mark.skipif(WINDOWS)\n«@pytest.mark.skip(reason="a bug")\n»${DEF}`],
  ['test_a.py', `«pytestmark = pytest.mark.skip\n»${DEF}`],
  ['test_a.py', `@parametrize("n,m", [«pytest.param»(1, 2«, marks=pytest.mark.skip»)])\n${DEF}`],
  ['tests/a.rs', '#[test]\n#[cfg(unix)]\n«#[ignore]\n»fn a() { f() }\n'],
])('a skip mark may go but not come, and is back as the tests stood: %s %j', (path, marked) => {
  const [before, after] = [marked.replace(/[«»]/g, ''), marked.replace(/«[^»]*»/g, '')];

  expect(onlyAdds(path, before, after)).toBe(true);
  expect(onlyAdds(path, after, before)).toBe(false);
  expect(withoutLiftedMarks(path, before, after)).toBe(before);
});

test('an import that only added tests use is gone as the tests stood', () => {
  const after = `import pytest\n${DEF}@pytest.mark.slow\n${DEF.replace('_a', '_b')}`;
  expect(withoutLiftedMarks('test_a.py', `import pytest\n@${XFAIL}\n${DEF}`, after)).toBe(DEF);
});

test.each([
  ['a.test.js', "test.skip('a', f); test('b', g);", "test('a', f); test.skip('b', g);"],
  ['a.test.js', "test.skip('a', f);", "test.only('a', f);"],
  ['a.test.js', "test.skip('a', () => f(1));", "test('a', () => f(2));"],
  ['a.test.js', "test('a', () => find({ skip: 2 }));", "test('a', () => find());"],
  ['test_a.py', `@pytest.mark.skipif(WINDOWS)\n${DEF}`, `@pytest.mark.skipif(True)\n${DEF}`],
  ['test_a.py', `ROWS = [param(1, 2, marks=${XFAIL})]\n`, 'ROWS = [(1, 3)]\n'],
  ['test_a.py', `@${XFAIL}\n${DEF}`, DEF.replace('f(n)', 'True')],
  ['test_a.py', `@${XFAIL}\n${DEF}`, `@pytest.mark.xfail(strict=False)\n${DEF}`],
  ['test_a.py', `@${XFAIL}\n${DEF}`, `@pytest.mark.skip\n${DEF}`],
  ['test_a.py', `@${XFAIL}\n${DEF}`, ''],
  ['test_a.py', method('A', EXPECTED) + method('B', ''), method('A', '') + method('B', EXPECTED)],
  ['a.test.js', "test.failing('a', f);", "test.skip('a', f);"],
  ['a.test.js', "test('a', f);", "test.failing('a', f);"],
])('nothing else may go with it: %s %j to %j', (path, before, after) => {
  expect(onlyAdds(path, before, after)).toBe(false);
});

test('a panic that is expected is an assertion, and stays', () => {
  const before = '#[test]\n#[should_panic]\nfn fails() { f() }\n';
  expect(withoutLiftedMarks('tests/a.rs', before, before.replace('#[should_panic]\n', ''))).toBe(before);
});
