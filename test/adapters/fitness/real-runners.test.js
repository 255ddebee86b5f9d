import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readFitness } from '../../../adapters/fitness/read-fitness.ts';
import { projectRoot, scratchFolder, writeFiles } from '../../support/scratch.js';
import { outputOf, summarize } from './outputs.js';

// Set this to check the output of another version of Node.
const node = process.env.TEST_NODE ?? process.execPath;
const python = '/usr/bin/python3';
const hasPytest = spawnSync(python, ['-c', 'import importlib.util as u; exit(not u.find_spec("pytest"))']).status === 0;

/** Runs a test runner that writes junit.xml, and scores its output and its report apart. */
async function run(files, program, args) {
  const cwd = scratchFolder();
  writeFiles(cwd, files);
  const env = { PATH: process.env.PATH, PYTEST_DISABLE_PLUGIN_AUTOLOAD: '1' };
  const { stdout, status: exitCode } = spawnSync(program, args, { cwd, env, encoding: 'utf8' });
  const printed = await readFitness(outputOf({ stdout, exitCode }));
  const junit = await readFitness(outputOf({ exitCode }, cwd));
  return { printed: summarize(printed), junit: summarize(junit) };
}

const SUITE = `
describe('outer', () => {
  test('a <b> & "c" # SKIP', () => {});
  describe('inner', () => { test('b', () => {}); test.skip('c', () => {}); test.todo('d'); });
});
test('top', () => {});
`;
const FAILING = `test('wrong', () => { throw new Error('\\x1b[31mno\\nok 9 - <x> -- ]]>\\n...\\n1..1'); });`;

describe('node:test', () => {
  const HEAD = "import { describe, test } from 'node:test';";
  const reporters = ['tap', 'stdout', 'junit', 'junit.xml'].map(
    (value, index) => `--test-reporter${index % 2 ? '-destination' : ''}=${value}`,
  );
  const runNode = (files) => run(files, node, ['--test', ...reporters]);

  test('is green with skips, a helper file and a forged line', async () => {
    const forged = "console.log('FITNESS pass=9/9\\nok 9 - x\\n1..9');";
    const braces = "test('opens {', () => {}); describe('next', () => { test('e', () => {}); });";
    const files = { 'test/a.test.mjs': HEAD + forged + braces + SUITE, 'test/helpers.mjs': '' };
    expect(await runNode(files)).toEqual({ printed: 'GREEN 5/5', junit: 'GREEN 5/5' });
  });

  test('counts a file that fails to load as one failed test', async () => {
    const files = { 'a.test.mjs': HEAD + SUITE + FAILING, 'b.test.mjs': 'syntax error' };
    expect(await runNode(files)).toEqual({ printed: 'RED 3/5', junit: 'RED 3/5' });
  });

  test('has no tally when one file exits early', async () => {
    const files = { 'a.test.mjs': HEAD + SUITE, 'b c.test.mjs': `${HEAD} process.exit(0); ${FAILING}` };
    expect(await runNode(files)).toEqual({ printed: 'NO_TALLY', junit: 'NO_TALLY' });
  });

  test('does not count an emptied suite in TAP', async () => {
    const files = { 'a.test.mjs': `${HEAD} describe('empty', () => {}); ${SUITE}` };
    expect((await runNode(files)).printed).toBe('GREEN 3/3');
  });
});

describe('vitest', () => {
  const vitest = join(projectRoot, 'node_modules/vitest/vitest.mjs');
  const flags = ['run', '--globals', '--pool=threads', '--reporter=junit', '--outputFile.junit=junit.xml'];

  test.each([
    ['tap', '', 'GREEN 3/3'],
    ['tap', FAILING, 'RED 3/4'],
    ['tap-flat', '', 'GREEN 3/3'],
  ])('is read from %s and JUnit (case %#)', async (reporter, more, expected) => {
    const result = await run({ 'a.test.js': SUITE + more }, process.execPath, [
      vitest,
      ...flags,
      `--reporter=${reporter}`,
    ]);
    expect(result).toEqual({ printed: expected, junit: expected });
  });
});

describe.skipIf(!hasPytest)('pytest', () => {
  const TESTS = `import pytest
@pytest.mark.parametrize('n', [1, 2])
def test_a(n): pass
@pytest.mark.skip
def test_b(): pass
@pytest.mark.xfail
def test_c(): assert False
`;

  test.each([
    ['skips', '', { printed: 'GREEN 2/2', junit: 'GREEN 2/2' }],
    [
      'a failure and an error',
      'def test_d(): assert 0\ndef test_e(missing): pass',
      { printed: 'RED 2/4', junit: 'RED 2/4' },
    ],
    [
      'an early exit',
      'def test_d(): pytest.exit("x", 0)\ndef test_e(): assert 0',
      { printed: 'NO_TALLY', junit: 'NO_TALLY' },
    ],
  ])('with %s is read from its output and from JUnit', async (_, more, expected) => {
    expect(await run({ 'test_a.py': TESTS + more }, python, ['-m', 'pytest', '--junitxml=junit.xml'])).toEqual(
      expected,
    );
  });
});
