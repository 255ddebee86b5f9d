import { expect, test } from 'vitest';
import { split } from '../support/splits.js';

const define = (name, body, result, path = 'a') =>
  `/// \`\`\`\n/// use sums::${path}::${name};\n/// assert_eq!(${name}(2), ${result});\n/// \`\`\`\npub fn ${name}(n: i32) -> i32 {\n    ${body}\n}\n`;
const check = (name, result) =>
  `    #[test]\n    fn ${name}_works() {\n        assert_eq!(${name}(TWO), ${result});\n    }\n`;
const members = (...tests) => `    use super::*;\n    const TWO: i32 = 2;\n${tests.join('')}`;
const suite = (...tests) => `\n#[cfg(test)]\nmod tests {\n${members(...tests)}}\n`;
const [TWICE, HALF] = [define('twice', 'n * 2', 4), define('half', 'n / 2', 1)];
const CRATE = {
  'Cargo.toml': '[package]\nname = "sums"\nversion = "0.1.0"\nedition = "2021"\n',
  'src/lib.rs': 'pub mod a;\n',
  'src/a.rs': TWICE + HALF + suite(check('twice', 4), check('half', 1)),
};
const SPLIT = {
  'src/lib.rs': 'pub mod a;\npub mod b;\n',
  'src/a.rs': HALF + suite(check('half', 1)),
  'src/b.rs': define('twice', 'n * 2', 4, 'b') + suite(check('twice', 4)),
};
const CARGO = 'cargo test --offline';

test.each([
  ['is split', SPLIT],
  [
    'is split and added to',
    { ...SPLIT, 'src/b.rs': SPLIT['src/b.rs'].replace('    #[test]', '    #[test]\n    fn new() {}\n    #[test]') },
  ],
  [
    'gets a file of its own',
    {
      'src/a.rs': `${TWICE}${HALF}\n#[cfg(test)]\nmod tests;\n`,
      'src/a/tests.rs': members(check('twice', 4), check('half', 1)),
    },
  ],
])('a Rust module of tests that %s passes every later gate', async (_, files) => {
  expect(await split(CRATE, files, { fitness: CARGO, finalGate: CARGO })).toMatchObject({ status: 'complete' });
});

test.each([
  [CARGO, 'did not run'],
  [`${CARGO} -q`, 'must be at least 4'],
  [`${CARGO} >/dev/null`, 'runs only those of the former'],
])('Rust tests that move to a file that is never compiled lose under %s', async (fitness, reason) => {
  const { status, reasons } = await split(CRATE, { ...SPLIT, 'src/lib.rs': CRATE['src/lib.rs'] }, { fitness });

  expect(status).not.toBe('complete');
  expect(reasons).toContain(reason);
});

const PYTEST = 'python3 -m pytest -p no:cacheprovider --doctest-modules src';

test("pytest's name for a doctest follows it", async () => {
  const twice = 'def twice(n):\n    """\n    >>> twice(2)\n    4\n    """\n    return n * 2\n';
  const files = { 'src/big.py': 'from maths import twice\n', 'src/maths.py': twice };

  expect(await split({ 'src/big.py': twice }, files, { fitness: PYTEST })).toMatchObject({ status: 'complete' });
});

test("a fix may take off pytest's strict xfail", async () => {
  const tests = (mark) =>
    `import pytest\nfrom big import *\n${mark}def test_a():\n    assert A\ndef test_b():\n    assert B\n`;
  const base = { 'src/big.py': 'A = B = 0\n', 'src/test_big.py': tests('@pytest.mark.xfail(strict=True)\n') };
  const files = { 'src/big.py': 'A = B = 1\n', 'src/test_big.py': `${tests('')}def test_c():\n    pass\n` };

  expect(await split(base, files, { fitness: PYTEST, refactor: false })).toMatchObject({ status: 'complete' });
});
