import { expect, test } from 'vitest';
import { createArena, runScripted } from '../support/campaigns.js';
import { git, writeFiles } from '../support/scratch.js';
import { RUNNERS } from './check-run.js';

// In each project `a` is wrong and `b` is right. The command tests `a`, and the suite has an unrelated failure too.
const python = (runner) => ({
  path: 'sums.py',
  code: (a, b) => `def a():\n    return ${a}\n\n\ndef b():\n    return ${b}\n`,
  files: Object.fromEntries(
    Object.entries({ a: 'sums.a(), 1', b: 'sums.b(), 2', c: '0, 3' }).map(([name, pair]) => [
      `tests/test_${name}.py`,
      `import unittest\nimport sums\n\n\nclass T(unittest.TestCase):\n    def test_${name}(self):\n        self.assertEqual(${pair})\n`,
    ]),
  ),
  rest: { 'conftest.py': '', 'tests/__init__.py': '', ...runner },
});
const javascript = (script, head) => ({
  path: 'sums.js',
  code: (a, b) => `exports.a = () => ${a};\nexports.b = () => ${b};\n`,
  files: Object.fromEntries(
    Object.entries({ a: 'sums.a(), 1', b: 'sums.b(), 2', c: '0, 3' }).map(([name, pair]) => [
      `${name}.test.js`,
      `${head}const sums = require('./sums.js');\ntest('${name}', () => {\n  require('assert').equal(${pair});\n});\n`,
    ]),
  ),
  rest: { 'package.json': JSON.stringify({ scripts: { test: script } }) },
});
const rustTest = (name, pair) => `#[test]\nfn ${name}() {\n    assert_eq!(${pair});\n}\n`;
const rust = (wrong) => ({
  path: 'src/lib.rs',
  code: (a, b) => `${a ? `pub fn a() -> i32 { ${a} }` : wrong}\npub fn b() -> i32 { ${b} }\n`,
  files: {
    'tests/a.rs': rustTest('a', 'sums::a(), 1'),
    'tests/b.rs': rustTest('b', 'sums::b(), 2'),
    'tests/c.rs': rustTest('c', '0, 3'),
  },
  rest: { 'Cargo.toml': '[package]\nname = "sums"\nversion = "0.1.0"\nedition = "2021"\n' },
});
const inlineRust = {
  ...rust(''),
  code: (a, b) => rust('').code(a, b) + rustTest('inline', 'a(), 1'),
  files: { 'tests/b.rs': rust('').files['tests/b.rs'] },
  committed: rust('').code(0, 2),
};
const staleRust = { ...inlineRust, files: { ...inlineRust.files, 'tests/c.rs': rustTest('c', 'sums::old(), 3') } };
staleRust.committed += 'pub fn old() -> i32 { 3 }\n';
const stalePython = python({ 'tests/test_c.py': 'from sums import old\n' });
stalePython.code = (a, b) => python().code(a || '1 // 0', b);
stalePython.committed = `${python().code(1, 2)}old = 3\n`;
const cTest = (name, value) =>
  `#include <assert.h>\nint ${name}(void);\nint main(void) { assert(${name}() == ${value}); return 0; }\n`;
const c = (rest) => ({
  path: 'sums.c',
  code: (a, b) => `int a(void) { return ${a}; }\nint b(void) { return ${b}; }\n`,
  files: { 'tests/test_a.c': cTest('a', 1), 'tests/test_b.c': cTest('b', 2) },
  rest,
});
const MAKEFILE = 'test: test_a test_b\n\t./test_a\n\t./test_b\ntest_%: tests/test_%.c sums.c\n\tcc -o $@ $^\n';
const goTest = (name, fails) =>
  `package sums\n\nimport "testing"\n\nfunc Test${name}(t *testing.T) {\n\tif ${fails} {\n\t\tt.Fatal("wrong")\n\t}\n}\n`;
const go = (wrong) => ({
  path: 'sums.go',
  code: (a, b) => `package sums\n\nfunc A() int { ${a ? `return ${a}` : wrong} }\nfunc B() int { return ${b} }\n`,
  files: {
    'a_test.go': goTest('A', 'A() != 1'),
    'b_test.go': goTest('B', 'B() != 2'),
    'c_test.go': goTest('C', 'true'),
  },
  rest: { 'go.mod': 'module example.com/sums\n\ngo 1.19\n' },
});

test.each([
  ['pytest that stops at a failure', 'pytest tests/test_a.py', python({ 'pytest.ini': '[pytest]\naddopts = -x\n' })],
  ['pytest, whose uncommitted code stops another test from loading', 'pytest tests/test_a.py', stalePython],
  ['unittest', 'python3 -m unittest tests.test_a', python()],
  ['jest', 'npm test -- a.test.js', javascript('jest', ''), `ln -s '${RUNNERS}' node_modules`],
  ['node --test', 'node --test a.test.js', javascript('node --test', "const { test } = require('node:test');\n")],
  ['cargo', 'cargo test --test a', rust('pub fn a() -> i32 { 0 }')],
  ['cargo, whose new test does not compile', 'cargo test --test a', rust('')],
  ['go, whose failing test panics before the others', 'go test -run TestA', go('panic("no")')],
  ['cargo, whose uncommitted inline test does not compile', 'cargo test --lib', inlineRust],
  ['cargo, whose committed inline test does not compile', 'cargo test --lib', { ...inlineRust, committed: undefined }],
  ['cargo, whose uncommitted work also stops another test from compiling', 'cargo test --lib', staleRust],
  ['make, which stops at the failing test', 'make test_a && ./test_a', c({ Makefile: MAKEFILE })],
])('a fix keeps the other tests of %s passing', async (_, command, { path, code, files, rest, committed }, setup) => {
  const ignored = { '.gitignore': 'target\nCargo.lock\nnode_modules\n__pycache__\n/test_?\n' };
  const arena = createArena({ ...files, ...rest, ...ignored, [path]: committed ?? code(0, 2) });
  writeFiles(arena.repo, { [path]: code(0, 2) });
  const written = { generate: code(1, 1), repair: code(1, 2) };
  const script = ({ round }) => written[round] && { files: { [path]: written[round] } };

  const run = await runScripted(arena, script, { command, setup, withChanges: committed !== undefined });

  expect(run.status, run.message).toBe('complete');
  expect(git(arena.repo, 'show', `${run.checkpoint.branch}:${path}`)).toBe(written.repair.trim());
  expect(run.turns.filter(({ round }) => round === 'repair')).toHaveLength(10);
});
