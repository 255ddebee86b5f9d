import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isManifest } from '../../../machines/round/manifest.ts';
import { createScopeRules } from '../../../machines/round/scope.ts';

const CHANGES = {
  edit: { kind: 'modified', removedCount: 1 },
  append: { kind: 'modified' },
  chmod: { kind: 'modified', opaque: true },
  create: { kind: 'added' },
  remove: { kind: 'deleted' },
};
const rulesOf = (scope) => createScopeRules({ owns: ['**'], protects: [], commands: [], frozen: [], ...scope });
const change = (path, how) => ({ path, opaque: false, addedLines: ['x'], removedCount: 0, ...CHANGES[how] });

const AFTER = { edit: 'check(2)\n', append: 'check(1)\ncheck(2)\n' };

function fate(scope, path, how = 'edit', given = undefined) {
  const texts = given ?? (!isManifest(path) && AFTER[how] && { before: 'check(1)\n', after: AFTER[how] });
  const { violation, dropped } = rulesOf(scope).review([change(path, how)], texts ? { [path]: texts } : {});
  return violation ? 'fails' : dropped.length > 0 ? 'dropped' : 'kept';
}
const fates = (scope, path) => Object.keys(CHANGES).map((how) => fate(scope, path, how));

test.each([
  'test/a.js',
  'pkg/tests/data/.hidden',
  'src/a.test.ts',
  'src/__snapshots__/a.snap',
  'a_test.go',
  'pkg/testdata/in.txt',
  'app/test_a.py',
  'spec/models/a.rb',
  'lib/ParserTest.java',
])('the test file %s can be created or added to, but not changed', (path) => {
  expect(fates({}, path)).toEqual(['fails', 'kept', 'fails', 'kept', 'fails']);
  expect(fate({ owns: ['other'] }, path, 'create')).toBe('dropped');
});

test.each(['conftest.py', 'tests/conftest.py', 'vitest.config.ts', '.mocharc.yml', 'web/.npmrc', '.cargo/config.toml'])(
  'the configuration %s can be neither created nor changed',
  (path) => expect(fates({}, path)).toEqual(['fails', 'dropped', 'fails', 'dropped', 'fails']),
);

test.each(['src/contest.js', 'src/latest.py', 'src/testing.go', 'src/spec.ts', 'Makefile', 'docs/a\nb.md'])(
  '%j is ordinary code',
  (path) => {
    expect(new Set(fates({}, path))).toEqual(new Set(['kept']));
    expect(new Set(fates({ owns: ['other'] }, path))).toEqual(new Set(['dropped']));
  },
);

test.each([
  [['src'], 'src/.env/a.js', true],
  [['./src/'], 'src/a.js', true],
  [['src'], 'src2/a.js', false],
  [['.'], 'a/b.js', true],
  [['src/*'], 'src/a/b.js', false],
  [['packages/*/src'], 'packages/a/src/b/c.js', true],
  [['app/(shop)/[id]'], 'app/(shop)/[id]/page.tsx', true],
  [['src', '!src/generated'], 'src/generated/a.js', false],
  [['src', '!src/generated'], 'lib/a.js', false],
  [[], 'a.js', false],
  [['**'], 'node_modules/a/index.js', false],
])('owns %j, asked for %s, says %s', (owns, path, expected) => {
  expect(rulesOf({ owns }).owns(path)).toBe(expected);
});

test.each([
  ['sh ./ci/check.sh', 'ci/check.sh'],
  ['node "my checks/a.js"&&true', 'my checks/a.js'],
  [`sh -c 'cd web && node ../ci/score.js'`, 'ci/score.js'],
  ['cd web; ./score --config=rules.json', 'web/rules.json'],
  ['pytest checks.py::test_a', 'checks.py'],
  ['python -m ci.score', 'ci/score.py'],
  ['python -m pytest', 'pytest.py'],
  ['node --test checks/*.js', 'checks/a.js'],
  ['make -C lib check', 'lib/Makefile'],
  ['./gradlew test', 'app/build.gradle.kts'],
])('the command `%s` protects %s', (command, path) => {
  expect([fate({}, path), fate({ commands: [command] }, path)]).toEqual(['kept', 'fails']);
});

test.each(['eslint src && pytest src', 'pytest; cc src/*.c', 'jest --collectCoverageFrom "src/**"'])(
  'the command `%s` leaves the code free',
  (command) => expect(fate({ commands: [command] }, 'src/a.c')).toBe('kept'),
);

test('a path that owns lists literally is free, unless it is frozen or protects lists it too', () => {
  const scope = { owns: ['./test/a.js', 'test'], commands: ['node test/a.js'], protects: ['test/**'] };
  expect(fate(scope, 'test/a.js')).toBe('kept');
  expect(fate(scope, 'test/b.js')).toBe('fails');
  expect(fate(scope, 'test/b.js', 'create')).toBe('dropped');
  expect(fate({ ...scope, frozen: ['test'] }, 'test/a.js')).toBe('fails');
  expect(fate({ ...scope, protects: ['test/a.js'] }, 'test/a.js')).toBe('fails');
});

describe('a manifest', () => {
  const PACKAGE = { scripts: { test: 'vitest' }, dependencies: { a: '1' } };
  const json = (more) => ({
    before: `\uFEFF${JSON.stringify(PACKAGE)}`,
    after: JSON.stringify({ ...PACKAGE, ...more }),
  });
  const PYPROJECT = '[project]\ndependencies = ["a"]\n';

  test.each([
    ['package.json', json({ dependencies: { b: '2' } }), 'kept'],
    ['package.json', json({ scripts: { test: 'true' } }), 'fails'],
    ['package.json', json({ scripts: undefined }), 'fails'],
    ['package.json', json({ scripts: { test: 'vitest', pretest: 'rm -r test' } }), 'dropped'],
    ['web/package.json', json({ jest: { testMatch: [] } }), 'dropped'],
    ['package.json', { ...json(), after: '{' }, 'fails'],
    ['pyproject.toml', { before: PYPROJECT, after: PYPROJECT.replace('"a"', '"b"') }, 'kept'],
    [
      'pyproject.toml',
      { before: PYPROJECT, after: `tool.pytest.ini_options.addopts = "-k a"\n${PYPROJECT}` },
      'dropped',
    ],
    ['setup.cfg', { before: '[tool:pytest]\r\na = 1\r\n', after: '[options]\nb = 1\n[tool:pytest]\na = 1\n' }, 'kept'],
    [
      'setup.cfg',
      { before: '[coverage:report]\nfail_under = 100', after: '[coverage:report]\nfail_under = 5' },
      'fails',
    ],
    ['setup.cfg', { before: '[options]\n', after: '[options]\n[coverage:run]\nomit = src/*\n' }, 'dropped'],
    ['setup.cfg', { before: '[coverage:run]\na = 1\n', after: '[coverage:run]\na = 1\n[options]\nb = 1\n' }, 'kept'],
    ['Cargo.toml', { before: '[lib]\ntest = true', after: '[lib]\ntest = false' }, 'fails'],
    ['pnpm-workspace.yaml', { before: 'packages: [a]', after: 'packages: [a]\nscriptShell: /bin/true' }, 'dropped'],
  ])('%s changed as in case %# is judged by its scripts and test keys', (path, texts, expected) => {
    expect(isManifest(path)).toBe(true);
    expect(fate({}, path, 'edit', texts)).toBe(expected);
  });

  test('is not what tox.ini is, whose coverage settings are protected with the rest', () => {
    const before = '[coverage:report]\nfail_under = 100\n';
    expect(fate({}, 'tox.ini', 'edit', { before, after: before.replace('100', '5') })).toBe('fails');
  });

  test('that is not owned keeps its dependencies', () => {
    expect(fate({ owns: ['src'] }, 'package.json', 'edit', json({ dependencies: {} }))).toBe('dropped');
  });

  test('may bring scripts with a new package, but not where the tests are run', () => {
    const texts = { after: JSON.stringify(PACKAGE) };
    expect(fate({ commands: ['npm test'] }, 'packages/new/package.json', 'create', texts)).toBe('kept');
    expect(fate({ commands: ['cd web && npm test'] }, 'web/package.json', 'create', texts)).toBe('dropped');
    expect(fate({ commands: ['npm test'] }, 'package.json', 'create', texts)).toBe('dropped');
  });

  test('may be a new fixture, unless it configures a runner', () => {
    expect(fate({}, 'tests/pyproject.toml', 'create', { after: PYPROJECT })).toBe('kept');
    expect(fate({}, 'tests/pyproject.toml', 'create', { after: '[tool.pytest]\na = 1' })).toBe('dropped');
  });

  test('cannot be deleted', () => {
    expect(fate({}, 'package.json', 'remove', { before: '{}' })).toBe('fails');
  });
});

test('a violation names its first files and counts the rest', () => {
  const changes = [...'abcdefg'].map((name) => change(`test/${name}.js`, 'edit'));
  expect(rulesOf({}).review(changes, {}).violation).toMatch(/test\/a\.js was changed; .*; and 2 more\.$/);
});

test('only an owned path is kept, and a path of no concern is always dropped', () => {
  const path = fc
    .array(fc.constantFrom('src', 'test', 'a.js', 'package.json', 'conftest.py', 'node_modules'), {
      minLength: 1,
      maxLength: 3,
    })
    .map((parts) => parts.join('/'));
  const paths = fc.array(path, { maxLength: 2 });
  const scopes = fc.record({ owns: paths, protects: paths, commands: paths, frozen: paths });
  const property = fc.property(scopes, path, fc.constantFrom(...Object.keys(CHANGES)), (scope, changed, how) => {
    const [rules, result] = [rulesOf(scope), fate(scope, changed, how)];
    expect(result !== 'kept' || rules.owns(changed)).toBe(true);
    expect(result === 'dropped' || rules.concerns(changed)).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test.each([
  ['goes with its manifest', { owns: ['pkg'] }, 'edit', []],
  ['is dropped with its manifest', { owns: ['Cargo.lock'] }, 'edit', ['pkg/Cargo.toml', 'Cargo.lock']],
  ['is not brought into a project that has none', { owns: ['pkg'] }, 'create', ['Cargo.lock']],
  ['stays as it is where the plan protects it', { owns: ['pkg'], protects: ['Cargo.lock'] }, 'append', ['Cargo.lock']],
])('a lockfile %s', (_, scope, how, dropped) => {
  const texts = { 'pkg/Cargo.toml': { before: '', after: '[dependencies]\npad = "1"\n' } };
  const changes = [change('pkg/Cargo.toml', 'append'), change('Cargo.lock', how)];
  expect(rulesOf(scope).review(changes, texts)).toEqual({ violation: null, dropped });
});

test('a test that is added to the harness is dropped, and fails nothing', () => {
  const texts = {
    before: "import { a } from 'a';\ncheck(a);\n",
    after: "import { a, b } from 'a';\ncheck(a);\ncheck(b);\n",
  };
  expect(fate({ frozen: ['test/a.js'] }, 'test/a.js', 'edit', texts)).toBe('dropped');
});

test.each([
  ['cc -o app src/main.c', 'src/main.c', true],
  ['cd src && CC=1 gcc -c "main.c"', 'src/main.c', true],
  ['go build -o app src/main.go', 'src/main.go', true],
  ['cc src/check.c src/main.c && ./a.out', 'src/check.c', false],
  ['cc src/main_test.c && ./a.out', 'src/main_test.c', false],
  ['esbuild src/run.js; node src/run.js', 'src/run.js', false],
  ['node src/run.js; esbuild src/run.js', 'src/run.js', false],
  ['cc src/main.c && sh src/run.sh', 'src/run.sh', false],
])('under "%s", whether %s is free is %s', (command, path, isFree) => {
  const rules = createScopeRules({ owns: ['src'], protects: [], frozen: [], commands: [command] });
  expect(rules.isFree(path)).toBe(isFree);
});

test.each([
  ['[package]\nname = "my-sums"', 'my_sums', null],
  ['[package]\nname = "my-sums"\n[lib]\nname = "adding"', 'adding', null],
  ['[package]\nname = "my-sums"', 'other', expect.stringContaining('another `twice`')],
  ['[package', 'other', expect.stringContaining('another `twice`')],
])('tests that move out of the crate %j are judged by their import from %s', (manifest, root, violation) => {
  const [code, check] = ['pub fn twice(n: i32) -> i32 { n * 2 }\n', '#[test]\nfn two() { assert_eq!(twice(1), 2); }\n'];
  const texts = {
    'Cargo.toml': { after: '[package]\nname = "other"' },
    'a/Cargo.toml': { after: manifest },
    'a/src/lib.rs': { before: `${code}#[cfg(test)]\nmod tests {\nuse super::*;\n${check}}\n`, after: code },
    'a/tests/doubling.rs': { after: `use ${root}::twice;\n${check}` },
  };
  const changes = [change('a/src/lib.rs', 'edit'), change('a/tests/doubling.rs', 'create')];
  expect(rulesOf({}).review(changes, texts).violation).toEqual(violation);
});
