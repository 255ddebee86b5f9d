import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { expectationFrom } from '../../machines/round/tally.ts';
import { hasSandbox } from '../support/sandbox.js';
import { projectRoot } from '../support/scratch.js';
import { RUNNERS, runCheck } from './check-run.js';
import { go, javascript, python } from './suites.js';

const WITH_NODE = { setup: `ln -s '${RUNNERS}' node_modules`, env: { PATH: `${RUNNERS}/.bin:${process.env.PATH}` } };
const mocha = javascript('', '');
const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));

async function expectSummary(summary, ...check) {
  const result = await runCheck(...check);
  expect(result.summary, result.reason + result.output).toBe(summary);
  return result;
}

describe('runs are added up', () => {
  const files = (state) => ({ ...python('green'), ...mocha(state) });

  test.each([
    ['pytest -q && pytest', 6],
    ['pytest -qq && pytest -qq', 6],
    ['python3 -m unittest && python3 -m unittest -v', 6],
    ['mocha && mocha -R dot && mocha -R tap -g adds', 6],
    ['(jest && mocha && python3 -m unittest && pytest -q) 2>&1', 12],
    ['pytest --junitxml="$CAMPAIGN_JUNIT_PATH" >/dev/null && jest', 6],
  ])('in %s', (command, total) => expectSummary(`GREEN ${total}/${total}`, files('green'), command, WITH_NODE));

  test('when the base stopped after the first runner', async () => {
    const { tally, names } = await expectSummary('RED 2/3', files('red'), 'jest && pytest', WITH_NODE);
    const expectation = { ...expectationFrom(tally), names: [...names.passed, ...names.failed] };
    await expectSummary('GREEN 6/6', files('green'), 'jest && pytest', { ...WITH_NODE, expect: expectation });
  });

  test('behind the labels of pnpm -r', async () => {
    const scripts = { a: 'jest', b: 'mocha', c: 'pytest', d: 'python3 -m unittest -v' };
    const packages = Object.entries(scripts).map(([name, test]) =>
      under(name, { ...files('green'), 'package.json': JSON.stringify({ name, scripts: { test } }) }),
    );
    const project = Object.assign({ 'package.json': '{}', 'pnpm-workspace.yaml': 'packages: ["*"]' }, ...packages);
    const pnpm = join(projectRoot, 'node_modules/.bin/pnpm');
    const { names } = await expectSummary('GREEN 12/12', project, `${pnpm} -r test`, WITH_NODE);
    expect(new Set(names.passed.map((name) => name[0]))).toEqual(new Set('abcd'));
  });
});

describe('a red run that a test prints is left out', () => {
  const inner = { ...under('inner', python('red')), ...under('inner', mocha('red')) };
  const pythonTest = (command, last) => `import subprocess, unittest
class Outer(unittest.TestCase):
    def test_a(self): pass
    def test_b(self):
        subprocess.run('${command}', shell=True, cwd='inner')
        ${last}`;

  test.each([
    ['pytest -s test_outer.py', 'pytest'],
    ['pytest -qs test_outer.py', 'pytest -q'],
    ['true && pytest -rA test_outer.py', 'pytest -q'],
    ['true && pytest -q -rA test_outer.py', 'pytest -q; pytest; mocha; mocha -R tap; python3 -m unittest'],
    ['python3 -m unittest test_outer', 'pytest; python3 -m unittest'],
    ['true && python3 -m unittest -v test_outer', 'python3 -m unittest -v'],
  ])('of %s around %s', async (outer, command) => {
    const run = (summary, last) =>
      expectSummary(summary, { ...inner, 'test_outer.py': pythonTest(command, last) }, outer, WITH_NODE);
    const [green, red] = [await run('GREEN 2/2', 'pass'), await run('RED 1/2', 'self.fail()')];
    expect(red.names && [...red.names.passed, ...red.names.failed]).toEqual(green.names?.passed);
  });

  test.each([
    ['npm test', 'mocha outer.test.js'],
    ['true && npm test', 'mocha outer.test.js'],
    ['npm test', 'jest --rootDir=. outer'],
    ['npm test', 'node --test --test-reporter=spec outer.test.js'],
  ])('of %s, which is %s', async (command, script) => {
    const outer = `const it = globalThis.it ?? require('node:test'); it('a', () => {});
      it('b', () => { require('child_process').spawnSync('mocha', { cwd: 'inner', stdio: 'inherit' }); }, 60000)?.timeout?.(0);`;
    const project = { ...inner, 'outer.test.js': outer, 'package.json': JSON.stringify({ scripts: { test: script } }) };
    await expectSummary('GREEN 2/2', project, command, WITH_NODE);
  });

  test.each(['mocha outer.test.js', `${projectRoot}/node_modules/.bin/vitest run --globals outer`])(
    'of the failure that %s quotes',
    async (command) => {
      const outer = `it('a', () => {}); it('b', () => {
        throw new Error('\\n' + require('child_process').spawnSync('pytest', { cwd: 'inner' }).stdout); });`;
      await expectSummary('RED 1/2', { ...inner, 'outer.test.js': outer }, `true && ${command}`, WITH_NODE);
    },
  );

  test('of go test', async () => {
    const outer = `package outer
import ("os"; "os/exec"; "testing")
func TestA(t *testing.T) {}
func TestB(t *testing.T) { c := exec.Command("go", "test", "./..."); c.Dir = "inner"; c.Stdout = os.Stdout; c.Run() }
func TestC(t *testing.T) {
  t.Parallel()
  if os.Getenv("INNER") != "" { t.Fatal() }
  c := exec.Command(os.Args[0], "-test.v", "-test.run=Test[AC]"); c.Env = []string{"INNER=1"}
  out, _ := c.Output(); t.Log(string(out)); os.Stdout.Write(out)
}`;
    const project = { 'go.mod': 'module outer\n', 'a_test.go': outer, ...under('inner', go('red')) };
    const { names } = await expectSummary('GREEN 3/3', project, 'go test', { programs: ['go'] });
    expect(names.passed).toEqual(['outer > TestA', 'outer > TestB', 'outer > TestC']);
  });
});

test('a JUnit file that the code writes does not pass for pytest', async () => {
  const command = 'true && pytest -q --junitxml="$CAMPAIGN_JUNIT_PATH"';
  const { tally } = await runCheck(python('red'), command);
  const forger = `import os
with open(os.environ['CAMPAIGN_JUNIT_PATH'], 'w') as file: file.write('<testsuite>' + '<testcase name="a"/>' * 3 + '</testsuite>')
os._exit(0)`;
  await expectSummary('NO_TALLY', { 'test_a.py': forger }, command, { expect: expectationFrom(tally) });
});

test.each(['pytest', 'python3 -m unittest', 'python3 -m unittest -v'])('%s counts failed subtests once', (command) => {
  const suite = `import unittest
class Sums(unittest.TestCase):
    def test_adds(self): pass
    def test_each(self):
        for n in range(3):
            with self.subTest(n=n): self.fail()`;
  return expectSummary('RED 1/2', { 'test_a.py': suite }, command);
});

test.each([
  ['mocha', 'after'],
  ['mocha -R dot', 'after'],
  ['mocha -R tap', 'after'],
  ['jest', 'afterAll'],
  ['node --test', 'after'],
  ['node --test --test-reporter=spec', 'after'],
  [`${projectRoot}/node_modules/.bin/vitest run --globals`, 'afterAll'],
])('a failed hook is red under %s, and asks for no test once it is mended', async (command, hook) => {
  const head = command.startsWith('node') ? "const { describe, it, after } = require('node:test');" : '';
  const files = (body) => ({
    'package.json': '{}',
    'test/a.test.js': `${head} describe('sums', () => { it('adds', () => {}); ${hook}(() => { ${body} }); });`,
  });
  const { tally, names } = await expectSummary('RED 1/2', files('throw new Error()'), command, WITH_NODE);
  const expectation = { ...expectationFrom(tally), names: names && [...names.passed, ...names.failed] };
  await expectSummary('GREEN 1/1', files(''), command, { ...WITH_NODE, expect: expectation });
});

test('a crate with no tests yet is judged by its exit code', async () => {
  const files = { 'Cargo.toml': '[package]\nname = "empty"\nversion = "0.1.0"\n', 'src/lib.rs': '' };
  await expectSummary('GREEN 1/1', files, 'cargo test', { programs: ['cargo'] });
});

test('only the workspace tells a file with a space from a test that is named after one', async () => {
  const files = { 'a.test.js': "require('node:test')('ignores c.test.js', () => {});", 'b c.test.js': '' };
  await expectSummary('NO_TALLY', files, `${process.env.NODE_24} --test`);
});

describe.each([false, ...(hasSandbox ? [true] : [])])("the user's settings hold (sandbox: %s)", (isConfined) => {
  const tagged = {
    ...go('green'),
    'b/c_test.go': '//go:build more\npackage b\nimport "testing"\nfunc TestC(*testing.T) {}',
  };

  test.each([
    ['GOFLAGS', 'go test ./b', { env: { GOFLAGS: '-tags=more' } }],
    ['go env -w', 'go test ./b', { setup: 'go env -w GOFLAGS=-tags=more' }],
    ['a Makefile', 'make', {}],
  ])('in %s', (_, command, options) => {
    const Makefile = 'GOFLAGS ?= -tags=more\nall:\n\tgo vet $(GOFLAGS) ./c && go test $(GOFLAGS) ./b\n';
    return expectSummary('GREEN 2/2', { ...tagged, Makefile }, command, { ...options, programs: ['go'], isConfined });
  });

  test('in PYTEST_ADDOPTS', async () => {
    const options = { env: { PYTEST_ADDOPTS: '-k adds' }, isConfined };
    expect((await runCheck(python('red'), 'pytest', options)).names.passed).toEqual(['test_a.py::Sums::test_adds']);
  });

  test('in NODE_OPTIONS, which is all that the tests see', async () => {
    const files = {
      'package.json': '{}',
      'a.test.js': "it('a', () => expect(process.env.NODE_OPTIONS).toBe('--no-warnings'));",
    };
    const options = { ...WITH_NODE, env: { ...WITH_NODE.env, NODE_OPTIONS: '--no-warnings' }, isConfined };
    expect((await expectSummary('GREEN 1/1', files, 'jest', options)).names.passed).toEqual(['a.test.js > a']);
  });
});

test("vitest keeps the project's reporters", async () => {
  const config = "export default { test: { globals: true, reporters: ['default', 'json'], outputFile: 'out.json' } };";
  const modules = join(projectRoot, 'node_modules');
  const files = { ...mocha('green'), 'vitest.config.mjs': config };
  await expectSummary('GREEN 3/3', files, `${modules}/.bin/vitest run && test -s out.json`, {
    setup: `ln -s '${modules}' .`,
  });
});

test('output that the command parses is left as it is', async () => {
  const command = 'test "$(go test ./b | wc -l)" = 1';
  await expectSummary('GREEN 1/1', go('green'), command, { programs: ['go'] });
});

describe('of the JUnit files in a workspace', () => {
  const report = (name) => `<testsuite><testcase classname="Sums" name="${name}"/></testsuite>`;
  const files = {
    'one.xml': report('adds'),
    'two.xml': report('doubles'),
    'target/surefire-reports/TEST-Stale.xml': report('stale'),
    'write.sh': 'sleep 0.05; mkdir -p "$2"; cp "$1" "$2/TEST-Sums.xml"',
  };

  test.each([false, ...(hasSandbox ? [true] : [])])(
    'those that this run wrote count (sandbox: %s)',
    async (isConfined) => {
      const command = `sh write.sh one.xml 'a b/target/surefire-reports'; sh write.sh two.xml build/test-results/test
      sh write.sh two.xml target/it/sample/target/surefire-reports; cp one.xml "$CAMPAIGN_JUNIT_PATH"
      ln -s "$PWD/two.xml" target/surefire-reports/TEST-Link.xml; ln -s 'a b' linked`;
      const { names } = await expectSummary('GREEN 2/2', files, command, { isConfined });
      expect(names.passed.toSorted()).toEqual(['Sums > adds', 'Sums > doubles']);
    },
  );

  test('none counts if it wrote none', async () => {
    expect((await runCheck(files, 'chmod +x target/surefire-reports/*')).tally.format).toBe('exit');
  });
});
