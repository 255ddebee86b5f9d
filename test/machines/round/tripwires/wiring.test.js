import { expect, test } from 'vitest';
import { languageOf } from '../../../../machines/round/tripwires/languages.ts';
import { readHarnessFile } from '../../../../machines/round/tripwires/wiring.ts';

const read = (path, text) => readHarnessFile(text, languageOf(path));

test.each([
  [
    'a_test.go',
    'func TestA(t *testing.T) {\n\tif err := check(); err != nil {\n\t\tlog(err)\n\t}\n}',
    '\t}\n\tt.Fatal(',
  ],
  [
    'AddTest.java',
    '@Test\nvoid adds() throws Exception {\n  assertEquals(3, add(1, 2));\n  log();\n}',
    '2));\n  assertEquals("", ',
  ],
  ['AddTest.kt', '@Test\nfun `it adds`() {\n  assertEquals(3, add(1, 2))\n}', '2))\n  assertEquals("", '],
  ['add_test.rb', 'class T\n  def test_add\n    assert_equal 3, add(1, 2)\n  end\nend\n', '2)\n    assert_equal 1, '],
  ['check.rb', "[1].each do |n|\n  abort 'no' if add(n, 1) != 2\nend\nputs 'ok'\n", "end\nexit 97\nputs 'ok'"],
])('%s fails after its last check', (path, text, expected) => {
  expect(read(path, text).wired('after checks')).toContain(expected);
});

test.each([
  ['a test that expects an exception', 'AddTest.java', '@Test(expected = E.class)\nvoid a() { assertEquals(1, f()); }'],
  ['a rule that expects one', 'AddTest.java', '@Test void a() { thrown.expect(E.class); assertEquals(1, f()); }'],
  ['an assumption', 'AddTest.java', '@Test void a() { assumeTrue(slow); assertEquals(1, f()); }'],
  [
    'a Go test that another package may skip',
    'a_test.go',
    'func TestA(t *testing.T) {\n\tenv.Need(t, 1)\n\tt.Fail()\n}',
  ],
  ['a macro that may be compiled out', 'a.c', 'int main() {\n#if SLOW\n  assert(f());\n#endif\n}'],
  ['checks in comments and strings', 'a.py', '# assert f()\ntext = """\nassert f()\n"""\n'],
  ['brackets that do not pair', 'a.js', 'assert(f());\n}\n'],
  ['a helper that only defines checks', 'a.js', 'function check(x) {\n  assert(x);\n}\nmodule.exports = check;\n'],
])('no tripwire is laid in %s', (_, path, text) => {
  expect(read(path, text).titles).toEqual([]);
});

test('a tripwire follows the imports that have to come first', () => {
  const file = read('a.py', 'from __future__ import annotations\nimport add\nassert add.one\n');
  expect(file.wired('before loading')).toMatch(/^from __future__.*\nraise SystemExit\(97\)\nimport add\n/);
});
