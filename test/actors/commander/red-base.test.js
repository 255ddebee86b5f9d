import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { withMeantPaths } from '../../../machines/commander/soundness/typed-paths.ts';
import { projectRoot } from '../../support/scratch.js';
import { preflight } from './preflight.js';

const OK = /^accepted$/;
const lacks = (program) => spawnSync('sh', ['-c', `command -v ${program}`]).status !== 0;

function table(files, rows) {
  test.each(rows)('%s: %s', async (_what, fitness, outcome, rest) => {
    expect(await preflight(files, fitness, rest)).toMatch(outcome);
  });
}

describe('sh and make', () => {
  const script = (text) => ({ more: { 'check.sh': text } });
  const built = (also = '') => ({
    more: { 'dist/word': 'wrong\n', 'check.sh': `grep -q RIGHT dist/word ${also}\n` },
    plan: { setup: 'cp src/word dist' },
  });
  const earlier = [{ fitness: 'sh check.sh', owns: ['src', 'test/later.sh'] }];
  table(
    { 'src/word': 'wrong\n', 'src/lib.sh': '', 'check.sh': 'grep -q RIGHT src/word\n', Makefile: 'check:\n\tjqq\n' },
    [
      ['a slip', 'sh chek.sh', /chek\.sh.*nearest committed path is check\.sh/],
      ['a slip that units could fill', 'sh chek.sh', /nearest committed path is check\.sh/, { owns: ['.'] }],
      ['an untracked script', 'bash mine.sh', /mine\.sh.*untracked/, { loose: { 'mine.sh': '' } }],
      ['an ignored one', 'sh my/t.sh', /my\/t\.sh.*ignored/, { loose: { 'my/t.sh': '', '.gitignore': 'my\n' } }],
      ['no such folder', 'cd scr && sh ../check.sh', /needs scr.*is src/],
      ['no folder for make', 'make -C scr check', /needs scr.*is src/],
      ['a committed build', 'sh check.sh', /dist\/word.*committed.*Add dist to "owns"/, built()],
      ['one that is owned', 'sh check.sh', OK, { ...built(), owns: ['src', 'dist'] }],
      ['one that the command builds', 'cp src/word dist && sh check.sh', OK, built()],
      ['one that is tested beside the code', 'sh check.sh', OK, built('src/word')],
      ['no mode', './check.sh', /not executable.*\n.*Permission denied/],
      ['an open quote', "sh check.sh 'a", /not valid shell/],
      ['a broken script', 'sh check.sh', /syntax error in check\.sh/, script('if true; then\n')],
      ['a program in a script', 'sh check.sh', /not found: jqq/, script('jqq .\n')],
      ['a program in a recipe', 'make check', /not found: jqq/],
      ['no target', 'make chek', /"chek".*nearest is "check"/],
      ['a hang', 'sleep 30', /timed out after 1 s.*fitnessTimeout/, { plan: { limits: { fitnessTimeout: 1 } } }],
      ['another file than the harness', 'sh test/b.sh', /test\/b\.sh/, { harness: ['test/a.sh'] }],
      ['a slip in a later phase', 'sh test/latr.sh', /"step-1".*latr\.sh/, { earlier }],
      ['a slip in the final gate', 'sh check.sh', /final gate.*chek/, { plan: { finalGate: 'sh chek.sh' } }],
      ["an earlier phase's test", 'sh test/later.sh', OK, { earlier }],
      ['a function to write', 'sh check.sh', OK, script('. src/lib.sh\ngreet\n')],
      ['a program to write', 'sh check.sh', OK, script('src/greet\n')],
      ['one on the path', 'PATH=src:$PATH greet', OK],
      ['one that the command names', './src/greet.sh | grep hello', OK],
      ['what owned code writes', 'sh src/lib.sh && cat out/result.txt', OK],
      ['a hang with a timeout', 'timeout 0.1 sleep 5', OK],
    ],
  );
});

describe('node', () => {
  const tests = (imports) =>
    `import test from 'node:test';\n${imports}\ntest('adds', () => { throw new Error('no'); });\n`;
  const importing = (text, rest) => ({ ...rest, more: { 'test/add.test.js': tests(text), ...rest?.more } });
  const manifest = { type: 'module', scripts: { test: 'node --test test/' }, dependencies: { leftpad: '1' } };
  const vitest = `${join(projectRoot, 'node_modules/.bin/vitest')} run --globals`;
  const plain = { more: { 'test/plain.test.js': "test('a', () => expect(1).toBe(2));\n" } };
  const loose = { 'test/mine.test.js': '' };
  const workspaces = {
    more: { 'package.json': '{"workspaces":["packages/*"]}', 'packages/b/package.json': '{"name":"b"}' },
  };
  const readsCases = "import fs from 'node:fs'; test('reads', () => fs.readFileSync('test/cases.json'));";
  const setup = { plan: { setup: 'mkdir dist; cp src/* dist' } };
  table({ 'package.json': JSON.stringify(manifest), 'src/add.js': '', 'test/add.test.js': tests('') }, [
    ['a slip', 'node --test test/ad.test.js', /nearest committed path is test\/add\.test\.js/],
    ['an untracked test', 'node test/mine.test.js', /mine\.test\.js.*untracked/, { loose }],
    ['a filter', 'node --test --test-name-pattern=subs', /matches no test/],
    ['no script', 'npm run tset', /"tset".*nearest is "test"/],
    ['a package', 'npm test', /"chai".*"setup"/, importing("import 'chai';")],
    [
      'a dependency to drop',
      'npm test',
      OK,
      importing("import '../src/add.js';", { more: { 'src/add.js': "import 'leftpad';" } }),
    ],
    ['a module outside owns', 'npm test', /imports lib\/sub\.js.*"owns"/, importing("import '../lib/sub.js';")],
    ['a broken test', 'npm test', /syntax error in test\/add\.test\.js/, importing('let a = ;')],
    ['a slip', `${vitest} test/plian.test.js`, /nearest committed path is test\/plain/, plain],
    ['a file that is passed over', `${vitest} plain test/mine.test.js`, /untracked/, { ...plain, loose }],
    ['a filter', `${vitest} plain -t subs`, /matches no test/, plain],
    ['a failing test', `${vitest} plain.test.js -t a`, OK, plain],
    ['an option', 'node --tset test/add.test.js', /option --tset/],
    ['an option', `${vitest} plain --bial`, /option --bial/, plain],
    ['an option to write', 'node src/add.js --new | grep hello', OK, { owns: ['src/add.js'] }],
    ['no workspace', 'npm test -w bb', /workspace "bb".*packages\/b/, workspaces],
    ['a workspace to write', 'npm test -w c', OK, { ...workspaces, owns: ['packages/c'] }],
    [
      'an untracked fixture',
      'npm test',
      /test\/cases\.json.*untracked/,
      importing(readsCases, { loose: { 'test/cases.json': '[]' } }),
    ],
    ['a fixture that nobody has', 'npm test', OK, importing(readsCases)],
    ['no setup', 'npm test', /"leftpad"/, importing("import 'leftpad';")],
    [
      'a module to generate',
      'node src/add.js && npm test',
      OK,
      importing("import '../lib/sub.js';", { more: { 'lib/a.js': '' } }),
    ],
    ['a script to add to a workspace', 'npm test -w b', OK, { ...workspaces, owns: ['packages/b/package.json'] }],
    ['a module to write', 'npm test', OK, importing("import '../src/sub.js';")],
    ['one to write and build', 'npm test', OK, importing("import '../dist/sub.js';", setup)],
    ['an export to write', 'npm test', OK, importing("import { sub } from '../src/add.js';")],
    ['broken code', 'npm test', OK, importing("import '../src/add.js';", { more: { 'src/add.js': 'let a = ;' } })],
    [
      'a wrong import in code',
      'npm test',
      OK,
      importing("import '../src/add.js';", { more: { 'src/add.js': "import 'x';" } }),
    ],
    ['a package to add', 'npm test', OK, importing("import 'chai';", { ...setup, owns: ['src', 'package.json'] })],
    ['output that is no JSON', 'npm test', OK, importing("JSON.parse('{a');")],
    ['a program beside one of a like name', 'node src/odd.js', OK],
    [
      'a path from the top, in a folder',
      'node --test test/add.test.js',
      /needs src\/test\/add.*is test\/add/,
      { plan: { folder: 'src' }, owns: ['.'] },
    ],
    ['a harness', 'node --test test/new.test.js', OK, { harness: ['test/new.test.js'] }],
    [
      'an untracked holdout',
      'node --test held/a.test.js',
      OK,
      { holdout: 'held', loose: { 'held/a.test.js': tests('') } },
    ],
  ]);
});

describe.skipIf(lacks('pytest'))('python', () => {
  const tests = (imports) =>
    `import unittest\n${imports}\nclass Add(unittest.TestCase):\n    def test_adds(self): self.fail()\n`;
  const importing = (text, rest) => ({ ...rest, more: { 'tests/test_add.py': tests(text), ...rest?.more } });
  const [pytest, unittest] = ['python3 -m pytest -q', 'python3 -m unittest'];
  table({ 'src/add.py': '', 'tests/test_add.py': tests('') }, [
    ['a slip', `${pytest} tests/test_ad.py`, /nearest committed path is tests\/test_add\.py/],
    ['a slip', `${unittest} tests.test_ad`, /nearest committed path is tests\/test_add\.py/],
    ['a filter', `${pytest} -k subs`, /matches no test/],
    ['a name', `${pytest} tests/test_add.py::Sub`, /matches no test/],
    ['a name', `${unittest} tests.test_add.Add.test_subs`, /matches no test/],
    ['an option', `${pytest} --timeoutt=5`, /option --timeoutt/],
    ['an option to write', `${pytest} --slow`, OK, { owns: ['src', 'conftest.py'] }],
    ['no discovery', unittest, /finds no test/],
    ['a package', pytest, /"nosuchpackage".*"setup"/, importing('import nosuchpackage')],
    ['a runner', 'python3 -m nosuchrunner', /"nosuchrunner"/],
    ['a path', `${unittest} tests.test_add`, /src\/add\.py is not on Python's path/, importing('import add')],
    ['a broken test', pytest, /syntax error in tests\/test_add\.py/, importing('def f(:')],
    ['a module to write', pytest, OK, importing('import src.sub')],
    ['a name to write', `${unittest} tests.test_add`, OK, importing('from src.add import add')],
    ['one on the path', `PYTHONPATH=src ${unittest} tests.test_add`, OK, importing('import sub')],
    [
      'a namesake elsewhere',
      pytest,
      OK,
      importing('import utils', { owns: ['utils.py'], more: { 'bin/utils.py': '' } }),
    ],
    [
      'a dependency to drop',
      pytest,
      OK,
      importing('import src.add', { more: { 'requirements.txt': 'pad9\n', 'src/add.py': 'import pad9' } }),
    ],
    [
      'a declared package',
      `PYTHONPATH=src ${pytest}`,
      /"pad9".*"setup"/,
      importing('import pad9', { more: { 'requirements.txt': 'pad9>=1\n' } }),
    ],
    [
      'an entry point to write',
      `PYTHONPATH=src ${pytest}`,
      OK,
      importing('import slug', { more: { 'pyproject.toml': '[project.scripts]\nslug = "slug:main"\n' } }),
    ],
    ['a new package', pytest, OK, importing('import shop.cart', { owns: ['shop'] })],
    ['a program to write', 'python3 -m src.cli | grep hello', OK],
    ['tests that wait for it', pytest, OK, importing('import pytest; pytest.importorskip("src.sub")')],
  ]);
});

describe.skipIf(lacks('cargo'))('cargo', () => {
  const having = (text) => ({ more: { 'tests/sums.rs': text } });
  const manifest = '[package]\nname = "sums"\nversion = "0.1.0"\nedition = "2021"\n';
  table({ 'Cargo.toml': manifest, 'src/lib.rs': '', 'tests/sums.rs': '#[test] fn adds() { panic!() }' }, [
    ['a slip', 'cargo test --test sum', /nearest committed path is tests\/sums\.rs/],
    ['a filter', 'cargo test subs', /matches no test/],
    ['a broken test', 'cargo test', /syntax error in tests\/sums\.rs/, having('fn a( {')],
    ['tests to write', 'cargo test subs', OK, { objective: 'Add subtraction, and test it.' }],
    ['tests of a function to write', 'cargo test triple', OK, { objective: 'Implement triple().' }],
    ['a crate', 'cargo test', /needs rand/, having('use rand::Rng;')],
    ['a function to write', 'cargo test --test sums', OK, having('#[test] fn adds() { sums::more::add(); }')],
  ]);
});

describe.skipIf(lacks('go'))('go', () => {
  const tests = (imports, body) =>
    `package src\nimport "testing"\n${imports}\nfunc TestAdd(t *testing.T) { ${body} }\n`;
  const having = (...parts) => ({ more: { 'src/add_test.go': tests(...parts) } });
  table(
    { 'go.mod': 'module example.com/m\n', 'src/add.go': 'package src\n', 'src/add_test.go': tests('', 't.Fail()') },
    [
      ['a slip', 'go test ./scr/...', /nearest committed path is src/],
      ['a filter', 'go test ./... -run TestSub', /matches no test/],
      ['a broken test', 'go test ./...', /syntax error in src\/add_test\.go/, having('', 'x :=')],
      ['a module', 'go test ./...', /needs example\.org\/other/, having('import _ "example.org/other"', '')],
      [
        'a function to write',
        'go test ./...',
        OK,
        { more: { ...having('', 'Add()').more, 'idle/a.go': 'package idle\n' } },
      ],
      ['a package to write', 'go test ./...', OK, having('import _ "example.com/m/src/more"', '')],
    ],
  );
});

describe('owns', () => {
  const files = {
    'src/word': 'wrong\n',
    'test/check.sh': 'exit 1\n',
    'test/__snapshots__/a.snap': '',
    '.gitignore': 'dist/\n',
  };
  const rows = [
    [{ owns: ['/src'] }, /no "\/" in front/],
    [{ owns: ['C:\\work\\src'] }, /inside the repository/],
    [{ owns: 'src, ../other' }, /inside the repository/],
    [{ owns: ['Src/**'] }, /names Src, but the repository has src/],
    [{ owns: ['dist'] }, /Git ignores/],
    [{ harness: ['dist/a.test.js'] }, /"harness".*Git ignores/],
    [{ owns: ['src', '!src/**'] }, /"!" entries/],
    [{ protects: ['src'] }, /covered by "protects"/],
    [{ owns: ['test'] }, /only protected files/],
    [{ owns: ['**/*.snap'] }, /only protected files/],
    [{ owns: ['test'], objective: 'Add the fixture that the check reads.' }, OK],
    [{ owns: ['./lib/new/**/*.{js,css}'] }, OK],
    [{ owns: ['scr/word'] }, /nearest committed path is src\/word/],
    [{ owns: ['src/wrod'] }, /nearest committed path is src\/word/],
    [{ owns: ['src/ward'], objective: 'Write the ward.' }, OK],
    [{ owns: ['lib/word'] }, OK],
    [{ owns: ['src2/word'] }, OK],
    [{ owns: ['scr/word', 'src'] }, OK],
    [{ owns: ['dist', 'docs/new.md'] }, OK],
    [{ owns: ['src', 'SRC'] }, OK],
  ];
  test.each(rows)('%j', async (phase, outcome) => {
    expect(await preflight(files, 'sh test/check.sh', phase)).toMatch(outcome);
  });

  test('a path through a link is refused with the real one', async () => {
    const phase = { owns: ['lib/word'], links: { lib: 'src' } };
    expect(await preflight(files, 'sh test/check.sh', phase)).toMatch(/link lib.*Write src\/word/);
  });

  test.each([
    ['', 'src/a.js:12:3', 'src/a.js'],
    ['', 'src/new:1', 'src/new:1'],
    ['packages/api', 'packages/api/src/**', 'src/**'],
    ['packages/api', '!packages/api/src/b.js', '!src/b.js'],
    ['src', 'src/a.js', 'a.js'],
    ['src', 'src/new.js', 'src/new.js'],
  ])('in the folder "%s", %s means %s', (folder, typed, meant) => {
    const plan = { folder, phases: [{ owns: [typed], protects: [], harness: [] }] };
    expect(withMeantPaths(plan, ['src/a.js', 'packages/api/src/b.js']).phases[0].owns).toEqual([meant]);
  });
});
