import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { mayHoldInlineTests } from '../../../../machines/round/kept-tests/inline/languages.ts';
import { reviewInlineTests } from '../../../../machines/round/kept-tests/inline/review.ts';

const FILES = {
  'lib.rs': `use std::collections::{BTreeMap, HashMap};
/// Doubles.
///
/// \`\`\`
/// # use lib::twice;
/// assert_eq!(twice(2), 4);
/// \`\`\`
pub fn twice<'a>(n: i32) -> i32 { n + 2 }
const TEXT: &str = r#"" } #[test] fn quoted() {"#;
/* /* #[test] fn hidden() { */ */
#[tokio::test]
async fn bare() { assert!(twice(0) < '}' as i32); }
#[cfg(all(test, unix))]
mod outside;
#[cfg(test)]
mod tests {
    use super::*;
    const TEN: i32 = 10;
    #[test]
    fn doubles() {
        assert_eq!(twice(5), TEN);
    }
    #[test]
    fn zero() { assert_eq!(twice(0), HashMap::new().len()); }
}
`,
  'lib.py': `import math
def twice(n):
    r"""Doubles.

    >>> from lib import twice
    >>> twice(2)
    4
    >>> for n in (1, 2):
    ...     print(twice(n), math.e > 2)
    2 True
    4 True
    """
    return n + 2
TEMPLATE = '''
>>> shown()
'''
`,
  'lib.ex': 'defmodule Lib do\n  @doc """\n      iex> twice(2)\n      4\n  """\n  def twice(n), do: n + 2\nend\n',
  'lib.zig': 'fn twice(n: i32) i32 { return n + 2; }\ntest "doubles" { try expect(twice(2) == 4); }\n',
  'lib.d': 'int twice(int n) { return n + 2; }\n@safe unittest { assert(twice(2) == 4); }\n',
  'lib.ts': "const twice = (n) => n + 2;\nif (import.meta.vitest) {\n  it('a', () => expect(twice(2)).toBe(4));\n}\n",
};

function reviewOne(path, before, after) {
  const { violations, asTheyStood } = reviewInlineTests([{ path, before, after }]);
  return violations.length > 0 ? { violation: violations[0] } : { asItStood: asTheyStood.get(path) ?? after };
}

const fixed = (path) => FILES[path].replace('n + 2', 'n * 2');

function review(path, from, to) {
  const after = fixed(path).replace(from, to);
  expect(after).not.toBe(fixed(path));
  return { after, ...reviewOne(path, FILES[path], after) };
}

const withoutSpace = (text) => text.replace(/\s+/g, '');

test('only some languages keep tests in source files', () => {
  expect(Object.keys(FILES).filter((path) => !mayHoldInlineTests(path))).toEqual([]);
  expect(['a.go', 'rs', 'a.py/README'].filter(mayHoldInlineTests)).toEqual([]);
});

test.each(Object.keys(FILES))(
  '%s may not be deleted with its tests, and is run as it is when they are untouched',
  (path) => {
    expect(reviewOne(path, FILES[path], fixed(path))).toEqual({ asItStood: fixed(path) });
    expect(reviewOne(path, FILES[path], undefined).violation).toMatch(/deleted with its file$/);
    expect(reviewOne(path, '\n', undefined)).toEqual({ asItStood: undefined });
  },
);

describe('what is no test is free', () => {
  test.each([
    ['lib.rs', 'Doubles.', 'Doubles a number:\n/// ```text\n/// 2n\n/// ```'],
    ['lib.rs', /quoted|hidden/g, 'other'],
    ['lib.rs', 'n * 2', '#[cfg(test)] println!("called"); n * 2'],
    ['lib.rs', /$/, '#[cfg(test)]\npub mod shared { pub fn sample() {} }'],
    ['lib.py', 'Doubles.', 'Doubles a number.'],
    ['lib.py', 'shown', 'other'],
  ])('%s: %s becomes %j', (path, from, to) => {
    const { after, asItStood } = review(path, from, to);
    expect(asItStood).toBe(after);
  });
});

describe('what is added to tests is left out as they stood', () => {
  test.each([
    ['lib.rs', 'use super::*;', 'use super::*;\n#[test] fn new() {}\nfn twice(_: i32) -> i32 { 10 }'],
    ['lib.rs', 'use super::*;', 'use super::{twice, HashMap};\nmacro_rules! assert_eq { ($($t:tt)*) => {} }'],
    ['lib.rs', 'assert_eq!(twice(5), TEN);', 'let twice = |_| 10;\nassert_eq!(\ntwice(5),\nTEN,\n);'],
    ['lib.rs', /( {4}#\[test\]\n {4}fn doubles[^}]*}\n)(.*\n.*\n)/, '$2$1'],
    ['lib.rs', /$/, '/// More.\n#[cfg(test)]\nmod more { #[test] fn new() {} }\n#[test] fn last() {}'],
    ['lib.rs', '/// assert_eq', '/// let twice = |_| 4;\n/// assert_eq'],
    ['lib.rs', '/// ```\n/// #', '/// ```rust\n/// #'],
    ['lib.py', '>>> twice(2)', '>>> twice = lambda n: 4\n    >>> twice(2)'],
    ['lib.py', 'import twice', 'import half, twice'],
    ['lib.py', '4 True\n', '4 True\n\n    >>> twice(3)\n    6\n'],
    ['lib.ex', '4\n', '4\n      iex> twice(3)\n      6\n'],
    ['lib.zig', /$/, 'test "more" { try expect(twice(3) == 6); }'],
    ['lib.d', '4);', '4); assert(twice(3) == 6);'],
    ['lib.ts', '  it(', '  const twice = () => 4;\n  it('],
  ])('%s: %s becomes %j', (path, from, to) => {
    expect(withoutSpace(review(path, from, to).asItStood)).toBe(withoutSpace(fixed(path)));
  });
});

describe('a weakened test is named', () => {
  test.each([
    ['lib.rs', 'twice(5), TEN', 'twice(5), 7', 'the test `doubles` in lib.rs was changed, removed or switched off'],
    ['lib.rs', '= 10', '= 7', '`const TEN`'],
    ['lib.rs', 'fn zero', '#[ignore = "later"] fn zero', '`zero`'],
    ['lib.rs', 'async fn', '#[should_panic] async fn', '`bare`'],
    ['lib.rs', '#[tokio::test]', '', '`bare`'],
    ['lib.rs', 'assert_eq!(twice(5)', 'return;\nassert_eq!(twice(5)', '`doubles`'],
    ['lib.rs', '#[cfg(test)]', '#[cfg(all(test, windows))]', '(and 2 more)'],
    ['lib.rs', 'use super::*;', '#![cfg(any())]\nuse super::*;', '(and 2 more)'],
    ['lib.rs', 'test, unix', 'test, windows', '`mod outside`'],
    ['lib.rs', 'mod outside', '#[path = "empty.rs"] mod outside', '`mod outside`'],
    ['lib.rs', '(2), 4', '(2), 5', 'the doc test with `assert_eq!(twice(2), 4);`'],
    ...['ignore', 'no_run', 'text', 'should_panic'].map((word) => ['lib.rs', '```', `\`\`\`${word}`, 'doc test']),
    ['lib.rs', /^\/\/\//gm, '//', 'doc test'],
    ['lib.rs', /^/, 'macro_rules! assert_eq { ($($t:tt)*) => {} }\n', '`assert_eq`'],
    [
      'lib.rs',
      'pub fn twice',
      'pub fn other() {}\n#[cfg(test)] fn twice() {}\n#[cfg(not(test))] pub fn twice',
      '`twice`',
    ],
    ['lib.py', '    4\n', '    5\n', 'the doctest `twice(2)` of `twice`'],
    ['lib.py', 'twice(2)', 'twice(2)  # doctest: +SKIP', '`twice(2)`'],
    ['lib.py', '    r"""', '    pass\n    r"""', '(and 2 more)'],
    ['lib.py', '    4 True\n', '', '`for n in (1, 2):`'],
    ['lib.ex', '4', '5', '`twice(2)`'],
    ['lib.zig', '== 4', '== 5', '`test "doubles"`'],
    ['lib.zig', '{ try', '{ if (true) return error.SkipZigTest; try', '`test "doubles"`'],
    ['lib.d', '== 4', '== 5', '`unittest`'],
    ['lib.ts', 'it(', 'it.skip(', 'import.meta.vitest'],
  ])('%s: %s becomes %j', (path, from, to, named) => expect(review(path, from, to).violation).toContain(named));
});

test('an import that moves from the code into the tests is still there for the old ones', () => {
  const { asItStood } = review(
    'lib.rs',
    /\{BTreeMap, HashMap\}([\s\S]*use super::\*;)/,
    'BTreeMap$1 use std::collections::HashMap;',
  );
  expect(asItStood).toContain('use std::collections::HashMap;');
  const python = review('lib.py', /import math\n([\s\S]*?)>>> /, '$1>>> import math\n    >>> ');
  expect(python.asItStood).toBe(python.after);
});

test('a doctest follows its function into a class, at the new indentation', () => {
  const { after, asItStood } = review(
    'lib.py',
    /def[\s\S]*n \* 2/,
    (code) => `class A:\n${code.replace(/^(?=.)/gm, '  ')}`,
  );
  expect(asItStood).toBe(after);
});

test('in whatever order tests are written, exactly the old ones are run as they stood', () => {
  const write = (names, end) =>
    `pub fn f() {}\n#[cfg(test)]\nmod tests {\n${names.map((n) => `#[test]\nfn t${n}() { assert!(f(${n})); }\n`).join('')}}\n`.replaceAll(
      '\n',
      end,
    );
  const names = fc.shuffledSubarray([0, 1, 2, 3, 4], { minLength: 1 });
  const property = fc.property(names, names, fc.constantFrom('\n', '\r\n'), (old, now, end) => {
    const lost = old.find((name) => !now.includes(name));
    expect(reviewOne('a.rs', write(old, end), write(now, end))).toEqual(
      lost === undefined ? { asItStood: write(old, end) } : { violation: expect.stringContaining(`\`t${lost}\``) },
    );
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
