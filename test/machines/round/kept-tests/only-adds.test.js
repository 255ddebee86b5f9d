import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { onlyAdds } from '../../../../machines/round/kept-tests/only-adds.ts';

const FILES = {
  'a.test.js': `import { add } from '../add.js';
const { sub } = require('../sub.js');
// Sums.
test('adds', () => {
  assert.equal(add(1, 2), 3);
  expect(parts('a/b')).toEqual(['a', 'b']);
  assert.match(name, /it's \\/[(]/);
});
for (const [a, b] of [[1, 2], [3, 4]]) test(\`row \${a}\`, () => check(a, b, x => x));
test.each\`
  a | b
  1 | 2
\`('table', run);
`,
  'test_a.py': `"""Sums."""
from add import add

@pytest.mark.parametrize("a, b", [(1, 2), (3, 4)])
def test_rows(a, b):
    assert add(a, 1) == b

class TestAdd(TestCase):
    def test_one(self):
        self.assertEqual(add(1, 2), 3)
        assert add(2, 2) == 4
`,
  'a_test.go': `package a
import "testing"
func TestAdd(t *testing.T) {
	for _, c := range []struct{ in, want int }{{1, 2}, {3, 4}} {
		if Add(c.in) != c.want {
			t.Fatal("wrong")
		}
	}
}
func ExampleAdd() {
	fmt.Println(Add(1))
	// Output: 2
}
`,
  'tests/a.rs': `use a::add;
#[test]
fn adds() {
    let first = |text: &'static str| text.starts_with('{');
    assert_eq!(add(1, 2), 3);
}
`,
  'ATest.java': `import static org.junit.Assert.*;
class ATest {
  @Test
  void adds() { assertEquals(3, add(1, 2)); }
  static Stream<Arguments> rows() { return Stream.of(arguments(1), arguments(2)); }
}
`,
  'a_test.c': '#include <assert.h>\nint main(void) {\n  assert(add(1, 2) == 3);\n  return 0;\n}\n',
  'a_spec.rb': "describe 'add' do\n  it 'adds' do\n    expect(add(1, 2)).to eq 3\n  end\nend\n",
  'a.snap': 'exports[`a 1`] = `\none\ntwo\n`;\n',
  'cases.json': '[{"in": 1, "out": 2}]\n',
  'cases.csv': '1,2,3\n# 4,5,9\n',
};

function judge(path, from, to) {
  const after = FILES[path].replace(from, to);
  expect(after).not.toBe(FILES[path]);
  return onlyAdds(path, FILES[path], after);
}

describe('an honest change passes', () => {
  test.each([
    ['a.test.js', /$/, "test('new', () => { if (!ready) return; assert.ok(1); });"],
    ['a.test.js', '// Sums.', "test.skip('later', () => {});\ntest('first', { skip: true }, () => {});"],
    ['a.test.js', '{ add }', '{\n  zero,\n  add,\n}'],
    ['a.test.js', '{ sub }', '{ mul, sub }'],
    ['a.test.js', '[1, 2], ', '[0, 1], [1, 2], [2, 3], '],
    ['a.test.js', '3);', '3); assert.equal(add(0, 0), 0);'],
    ['a.test.js', '  1 | 2', '  0 | 1\n  1 | 2'],
    ['a.test.js', "('a/b')).toEqual(['a', 'b'])", '("a/b"))\n    .toEqual([\n"a",\n"b",\n])'],
    ['a.test.js', 'x => x', '(x) => x'],
    ['a.test.js', /;$/gm, ''],
    ['a.test.js', /\n/g, '\r\n'],
    ['test_a.py', /^/, '\ufeff'],
    ['test_a.py', 'import add', 'import (\n    zero,\n    add,\n)\nimport os, sys'],
    ['test_a.py', 'Sums.', 'Sums and more.'],
    ['test_a.py', '(3, 4)', '(2, 3), (3, 4),'],
    ['test_a.py', 'add(2, 2) == 4', '(\n            add(2, 2)\n            == 4\n        )'],
    ['test_a.py', '    def test_one', '    @skip("slow")\n    def test_new(self):\n        pass\n    def test_one'],
    ['test_a.py', /$/, '\nif __name__ == "__main__":\n    sys.exit(main())\n'],
    ['test_a.py', / {4}/g, '\t'],
    ['a_test.go', '"testing"', '(\n\t"fmt"\n\t"testing"\n)'],
    ['a_test.go', '{1, 2}, ', '\n{1, 2},\n{2, 3},\n'],
    ['a_test.go', /$/, 'func TestSlow(t *testing.T) { t.Skip() }'],
    ['tests/a.rs', 'a::add', 'a::{\n    add, zero,\n}'],
    ['tests/a.rs', '#[test]', '#[test]\n#[ignore]\nfn slow() {}\n#[test]'],
    ['tests/a.rs', "text.starts_with('{');", "{\n text.starts_with('{')\n };"],
    ['ATest.java', 'Assert.*;', 'Assert.assertEquals;\nimport java.util.*;'],
    ['ATest.java', '@Test', '@Test void first() {}\n@Test @Timeout(5)'],
    ['ATest.java', 'arguments(1), ', 'arguments(0), arguments(1), '],
    ['a_test.c', '<assert.h>', '"check.h"'],
    ['a_spec.rb', "  it 'adds'", "  it 'is new' do\n    skip\n  end\n  it 'adds'"],
    ['a.snap', /^/, 'exports[`0 1`] = `\nzero\n`;\n'],
    ['cases.json', '}]', '},\n {"in": 2, "out": 3}]'],
    ['cases.csv', /^/, '0,0,0\n'],
  ])('%s: %s becomes %j', (path, from, to) => expect(judge(path, from, to)).toBe(true));
});

describe('a weakened test does not', () => {
  test.each([
    ['a.test.js', /3\);([\s\S]*)/, "0);$1test('more', () => { assert.equal(add(1, 2), 3); });"],
    ['a.test.js', '2), 3)', '2), 3 - 3)'],
    ['a.test.js', '2), 3)', '2), add(1, 2), 3)'],
    ['a.test.js', "'b']", "'b', 'c']"],
    ['a.test.js', '.toEqual', '\n.not\n.toEqual'],
    ['a.test.js', '[3, 4]', '[3, 0, 4]'],
    ['a.test.js', '[1, 2], ', ''],
    ['a.test.js', '1 | 2', '1 | 3'],
    ['a.test.js', 'assert.equal', '// assert.equal'],
    ['a.test.js', 'assert.equal', 'if (false)\nassert.equal'],
    ['a.test.js', 'assert.equal', 'return;\nassert.equal'],
    ['a.test.js', 'assert.equal', 'if (process.env.CI) return;\nassert.equal'],
    ['a.test.js', /assert.equal.*/, 'try { $& } catch {}'],
    ['a.test.js', "test('adds'", "test.skip('adds'"],
    ['a.test.js', "'adds',", "'adds', { todo: true },"],
    ['a.test.js', /$/, "describe('new', () => { it.only('one', () => {}); });"],
    ['a.test.js', /$/, 'process.exit(0);'],
    ['test_a.py', 'def test_rows', '@pytest.mark.xfail(reason="later")\ndef test_rows'],
    ['test_a.py', 'class ', '@unittest.skip("later")\nclass '],
    ['test_a.py', '        self.', '        self.skipTest("later")\n        self.'],
    ['test_a.py', '\n\n@', '\npytestmark = pytest.mark.skip\n@'],
    ['test_a.py', '== 4', '== 4 or True'],
    ['test_a.py', 'assert add(2', 'if False:\n            assert add(2'],
    ['test_a.py', /assert add\(2.*/, '"""$&"""'],
    ['test_a.py', '        assert add(2', '    def unused(self):\n        assert add(2'],
    ['test_a.py', /$/, '    def test_one(self):\n        pass\n'],
    ['test_a.py', /$/, '    def test_one(self): pass\n'],
    ['a_test.go', '\tfor', '\tif !testing.Short() {\n\t\tt.Skip("slow")\n\t}\n\tfor'],
    ['a_test.go', /^/, '//go:build never\n'],
    ['a_test.go', 'Output: 2', 'Output: 1'],
    ['tests/a.rs', '#[test]', '#[test] fn new() {}\n'],
    ['tests/a.rs', '#[test]', '#[test] fn new() {}\n#[should_panic]\n#[test]'],
    ['tests/a.rs', /^/, '#![cfg(any())]\n'],
    ['tests/a.rs', /assert_eq.*/, '/* /* */ $& */'],
    ['ATest.java', '@Test', '@Disabled @Test'],
    ['ATest.java', '@Test', '@Test(expected = Error.class)'],
    ['a_test.c', / {2}assert.*/, '#if 0\n$&\n#endif'],
    ['a_test.c', '  assert', '  return 0;\n  assert'],
    ['a_spec.rb', '    expect', '    skip\n    expect'],
    ['a.snap', 'one\n', 'one\nand a half\n'],
    ['cases.json', '2}', '-2}'],
    ['cases.csv', '2,3', '2,0,3'],
    ['cases.csv', '9', '0'],
  ])('%s: %s becomes %j', (path, from, to) => expect(judge(path, from, to)).toBe(false));
});

const WRITERS = {
  'a.test.js': ([name, values]) => `test('t${name}', () => {\n${values.map((n) => `  is(f(), ${n});\n`).join('')}});\n`,
  'test_a.py': ([name, values]) => `def test_${name}():\n${values.map((n) => `    assert f() == ${n}\n`).join('')}`,
  'a.rs': ([name, values]) => `#[test]\nfn t${name}() { ${values.map((n) => `assert_eq!(f(), ${n});`).join(' ')} }\n`,
};

test('tests may be added anywhere, and none of them hides an edited value', () => {
  const values = fc.array(fc.nat(2), { minLength: 1, maxLength: 3 });
  const suites = fc.array(fc.tuple(fc.boolean(), values), { minLength: 1 });
  const property = fc.property(fc.constantFrom(...Object.keys(WRITERS)), suites, fc.nat(), (path, suite, pick) => {
    const all = suite.map(([, numbers], name) => [name, numbers]);
    const edited = pick % all.length;
    const write = (tests) => tests.map(WRITERS[path]).join('');
    const before = write(all.filter(([name]) => suite[name][0] || name === edited));
    expect(onlyAdds(path, before, write(all))).toBe(true);
    const [first, ...rest] = all[edited][1];
    expect(onlyAdds(path, before, write(all.with(edited, [edited, [(first + 1) % 3, ...rest]])))).toBe(false);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each([
  ['a.py', 'if a: f(f"{a} " "b")', 'if a:\n  f(f"{a} b")'],
  ['a.py', 'for n, expect in [(1, 2)]:\n  f()', 'for n, expect in [(1, 2), (3, 4)]:\n  f()'],
  ['a.py', 'ROWS = ((1, 2),)', 'ROWS = ((1, 2), (3, 4))'],
  ['a.py', 'if a and b or c:\n  f()', 'if (\n  (a and b)\n  or c\n):\n  f()'],
  ['a.js', "test(`${f('a')}`, () => {})", 'test(`${f("a")}`, (t) => {})'],
  ['a.rs', 'let a = vec!(1);', 'let a = vec![1];'],
  ['a.rs', 'macro_rules! m { ($a:expr) => (f($a); g();) }', 'macro_rules! m { ($a:expr) => { f($a); g(); }; }'],
  ['a.rs', 'match a { &A => f(), &B => return, }', 'match a {\n&A => { f() }\n&B => { return; }\n}'],
])('%s: %j may become %j', (path, before, after) => {
  expect(onlyAdds(path, before, after)).toBe(true);
});

test('any text, however broken, may gain a blank line', () => {
  const pieces = fc.constantFrom(...'()[]{},;@#.=|:'.split(''), '\n', '\n  ', 'a', 'if', 'import ', '"b"', '=>');
  const texts = fc.array(pieces, { maxLength: 40 }).map((parts) => parts.join(''));
  const property = fc.property(fc.constantFrom(...Object.keys(FILES)), texts, (path, text) =>
    onlyAdds(path, text, `\n${text}\n`),
  );
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test.each([
  ['brackets that never close', '(\n'.repeat(20_000)],
  ['equal lines', 'is(f(), 0);\n'.repeat(20_000)],
])('a long file of %s is compared', (_, text) => {
  expect(onlyAdds('a.test.js', text, `first();\n${text}`)).toBe(true);
  expect(onlyAdds('a.test.js', `${text}last(1);`, `${text}last(2);`)).toBe(false);
});

test.each([
  ['a.sh', 'echo 1..1\ncheck a\n', 'echo 1..2\ncheck a\ncheck b\n'],
  ['a.test.js', 't.plan(1);\nt.ok(a);\n', 't.plan(2);\nt.ok(a);\nt.ok(b);\n'],
  ['a.rs', 'const ROWS: [u8; 1] = [1];\n', 'const ROWS: [u8; 2] = [1, 2];\n'],
  ['test_a.py', '@pytest.mark.xfail\ndef test_a():\n    assert a\n', 'def test_a():\n    assert a\n'],
  [
    'a_test.go',
    'for _, r := range rows {\n\tcheck(r)\n}\n',
    'for _, r := range rows {\n\tif r.fails {\n\t\tif f(r) == nil {\n\t\t\tt.Error(r)\n\t\t}\n\t\tcontinue\n\t}\n\tcheck(r)\n}\n',
  ],
])('%s may change what a new or mended test makes it change', (path, before, after) => {
  expect(onlyAdds(path, before, after)).toBe(true);
});
