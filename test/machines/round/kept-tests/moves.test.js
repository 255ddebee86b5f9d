import { expect, test } from 'vitest';
import { reviewInlineTests } from '../../../../machines/round/kept-tests/inline/review.ts';
import { judgeReading } from '../../../../machines/round/verdict.ts';

const [F, G] = ['pub fn f() -> i32 { 1 }\n', 'pub fn g() -> i32 { 2 }\n'];
const check = (name) => `    #[test]\n    fn ${name}_works() { assert!(${name}() > zero()); }\n`;
const suite = (tests) => `#[cfg(test)]\nmod tests {\n    use super::*;\n    fn zero() -> i32 { 0 }\n${tests}}\n`;
const [A, B] = [G + suite(check('g')), F + suite(check('f'))];
const review = (a, b) =>
  reviewInlineTests([
    { path: 'src/a.rs', before: F + G + suite(check('f') + check('g')), after: a },
    { path: 'src/b.rs', after: b },
  ]);

test.each([
  ['a part of a module', A, B],
  ['a whole file', undefined, F + G + suite(check('g') + check('f'))],
  ['a test without its code', F + A, suite(check('f')).replace('super::*', 'crate::a::f')],
  ['code that leaves a forwarder', `pub fn f() -> i32 { crate::b::f() }\n${A}`, B],
])('%s may move, and needs no second run', (_, a, b) => {
  expect(review(a, b)).toMatchObject({
    violations: [],
    asTheyStood: new Map(),
    moves: [{ from: 'src/a.rs', to: 'src/b.rs' }],
  });
});

test.each([
  ['edited', A, B.replace('> zero()', '>= zero()'), 'was changed'],
  ['dropped', A, F, 'was changed'],
  ['ignored', A, B.replace('#[test]', '#[test] #[ignore]'), 'was changed'],
  ['put under a condition', A, B.replace('cfg(test)', 'cfg(all(test, windows))'), 'was changed'],
  ['given a macro that checks nothing', A, `macro_rules! assert { ($a:expr) => {} }\n${B}`, 'was redefined'],
  ['given a copy of its code', F + A, B, 'may check a mere copy'],
  ["given a library's code", A, B.replace('super::*;', 'super::*; use other::f;'), 'another `f`'],
  ['given other code', A, B.replace('super::*;', 'super::*; use crate::a::g as f;'), 'another `f`'],
])('a moved test may not be %s', (_, a, b, violation) => {
  expect(review(a, b).violations.join()).toContain(violation);
});

test.each([
  ['a test', '    #[test]', '    #[test]\n    fn new() {}\n    #[test]'],
  ['a helper that hides the code', '    #[test]', '    fn f() -> i32 { 9 }\n    #[test]'],
  ['a statement', '{ assert!', '{ let f = || 9; assert!'],
])('%s that is added beside a moved test is left out as it stood', (_, from, to) => {
  expect([...review(A, B.replace(from, to)).asTheyStood]).toEqual([['src/b.rs', B]]);
});

test("a helper's altered copy does not serve a moved test as it stood", () => {
  expect(review(A, B.replace('{ 0 }', '{ -9 }')).asTheyStood.get('src/b.rs')).not.toContain('-9');
});

test.each([
  [['a::tests::x', 'src/a.rs - a::f'], ['b::tests::x', 'src/b.rs - b::f'], 'GREEN'],
  [['a::tests::x'], ['b::tests::y'], 'WRONG_TOTAL'],
  [['c::tests::x'], ['b::tests::x'], 'WRONG_TOTAL'],
  [['a::tests::x', 'b::tests::x'], ['b::tests::x'], 'WRONG_TOTAL'],
  [['a::tests::x', 'tests::x'], ['b::tests::x'], 'WRONG_TOTAL'],
])('after a move, %j and then %j is %s', (names, passed, status) => {
  const tally = { passed: 2, total: 2, metric: null, format: 'cargo' };
  const reading = { exitCode: 0, tally, names: { passed, failed: [] } };
  expect(judgeReading(reading, { names, places: ['src', 'a', 'b', 'rs', 'tests'] }).status).toBe(status);
});

const parser = (body) => `pub fn parse(num: &str) -> i32 { ${body} }\n`;
const PARSES = suite('    #[test]\n    fn padded() { assert_eq!(parse(" 5"), 5); }\n');
const STALE = parser('num.parse().unwrap_or(0)');

test.each([
  [STALE, 1],
  [`// See num::parse.\n${STALE}`, 1],
  [STALE.replaceAll('num', 'text'), 1],
  [parser('num.to_owned().parse().unwrap_or(0)'), 1],
  [parser('crate::text::parse(num)'), 0],
  [parser('num::parse(num)'), 0],
  [`use crate::num as inner;\n${parser('inner::parse(num)')}`, 0],
  [`use crate::num::parse as inner;\n${parser('inner(num)')}`, 0],
])('a method of the same name is no forwarding: %j has %i violations', (left, count) => {
  const { violations } = reviewInlineTests([
    { path: 'src/lib.rs', before: STALE + PARSES, after: `pub mod num;\n${left}` },
    { path: 'src/num.rs', after: parser('num.trim().parse().unwrap_or(0)') + PARSES },
  ]);
  expect(violations).toEqual(Array(count).fill(expect.stringContaining('may check a mere copy')));
});
