import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { expectationFrom } from '../../machines/round/tally.ts';
import { projectRoot } from '../support/scratch.js';
import { RUNNERS, runCheck } from './check-run.js';
import { cmake, go, java, javascript, python, rust } from './suites.js';

const NODE_24 = process.env.NODE_24 ?? 'set-NODE_24-as-.ci/run-does';
const JUNIT = '"$CAMPAIGN_JUNIT_PATH"';
const nodeTest = javascript("const { describe, it } = require('node:test');");

const installed = (modules) => ({
  setup: `ln -s '${modules}' node_modules`,
  env: { PATH: `${modules}/.bin:${process.env.PATH}` },
});
const CARGO = { suite: rust, programs: ['cargo'], broken: 'RED 0/1' };
// Each test is a process of its own there, and exit code 0 is how it passes.
const NEXTEST = { ...CARGO, programs: ['cargo', 'cargo-nextest'], total: 2, red: 'RED 1/2', exit: /^GREEN$/ };
const GO = { suite: go, programs: ['go'], broken: 'RED 1/2' };
const PYTEST = { suite: python, broken: 'RED 0/1' };
const UNITTEST = { suite: python, broken: 'RED 1/2' };
const JEST = { suite: javascript(), ...installed(RUNNERS), broken: 'RED 1/2' };
const MOCHA = { ...JEST, suite: javascript('', "it('some day');"), broken: 'RED 0/1' };
const VITEST = { ...JEST, ...installed(join(projectRoot, 'node_modules')) };
const NODE = { suite: nodeTest, broken: 'RED 1/2' };
const CTEST = { suite: cmake, setup: 'cmake -B build', broken: 'RED 2/3' };
const JAVA = { suite: java, broken: 'RED 1/2' };
const COUNTS = { hasNames: false };

// Unless a row says otherwise: green is 3/3, red is 2/3, and the tests have names.
const ROWS = [
  ['cargo test', { ...CARGO, red: 'RED 0/1' }],
  ['cargo test -q --no-fail-fast', { ...CARGO, ...COUNTS }],
  ['cargo nextest run --no-fail-fast', NEXTEST],
  ['go test ./...', GO],
  ['go test -json ./...', GO],
  ['pytest', PYTEST],
  ['pytest -q -x', { ...PYTEST, red: 'RED 1/2' }],
  ['pytest -qq', PYTEST],
  ['pytest -v -s -ra', PYTEST],
  ['pytest -q -ra', { ...PYTEST, ...COUNTS }],
  ['pytest -n 2', { ...PYTEST, broken: 'RED 1/2' }],
  [`pytest -q --junitxml=${JUNIT}`, PYTEST],
  [`pytest --junitxml=${JUNIT} >/dev/null`, PYTEST],
  ['python3 -m unittest', { ...UNITTEST, ...COUNTS }],
  ['python3 -m unittest -v', UNITTEST],
  ['jest', JEST],
  ['jest --verbose=false', { ...JEST, ...COUNTS }],
  [`JEST_JUNIT_OUTPUT_FILE=${JUNIT} jest --reporters=default --reporters=jest-junit`, JEST],
  [`JEST_JUNIT_OUTPUT_FILE=${JUNIT} jest --reporters=jest-junit`, JEST],
  ['vitest run --globals', VITEST],
  ['vitest run --globals --reporter=default', { ...VITEST, ...COUNTS }],
  ['vitest run --globals --reporter=tap-flat', VITEST],
  [`vitest run --globals --reporter=dot --reporter=junit --outputFile=${JUNIT}`, VITEST],
  ['mocha', MOCHA],
  ['mocha -R dot', { ...MOCHA, ...COUNTS }],
  ['mocha -R tap', MOCHA],
  ...['node', NODE_24].flatMap((node) => [
    [`${node} --test`, NODE],
    ...['spec', 'tap', 'junit'].map((reporter) => [`${node} --test --test-reporter=${reporter}`, NODE]),
    [`${node} --test ${reporters({ spec: 'stderr', tap: 'stdout', junit: JUNIT })}`, NODE],
  ]),
  ['ctest --test-dir build', CTEST],
  [`ctest --test-dir build -V -j2 --output-junit ${JUNIT}`, CTEST],
  [`ctest --test-dir build -Q --output-junit ${JUNIT}`, CTEST],
  ['mvn -q test', JAVA],
  ['gradle --offline --no-daemon test', { ...JAVA, programs: ['gradle'], exit: /^WRONG_TOTAL$/ }],
];

function reporters(destinations) {
  return Object.entries(destinations)
    .map(([reporter, to]) => `--test-reporter=${reporter} --test-reporter-destination=${to}`)
    .join(' ');
}

const expectationOf = ({ tally, names }) => ({
  ...expectationFrom(tally),
  names: names && [...names.passed, ...names.failed],
});

test.each(ROWS)('%s is read in every state', async (command, row) => {
  const { suite, total = 3, hasNames = true } = row;
  const run = (state, base) => runCheck(suite(state), command, { ...row, expect: base && expectationOf(base) });
  const expectSummary = (result, summary) => expect.soft(result.summary, result.reason + result.output).toBe(summary);

  const [red, broken] = [await run('red'), await run('broken')];
  expectSummary(red, row.red ?? 'RED 2/3');
  expect.soft(red.names?.failed).toEqual(hasNames ? [expect.stringContaining('doubles')] : undefined);
  expectSummary(broken, row.broken);

  const green = await run('green', red);
  expectSummary(green, `GREEN ${total}/${total}`);
  expect.soft(green.names?.passed ?? []).toEqual(expect.arrayContaining(expectationOf(broken).names ?? []));
  expectSummary(await run('skipped', green), `WRONG_TOTAL ${total - 1}/${total - 1}`);
  const exit = await run('exit', green);
  expect.soft(exit.status, exit.output).toMatch(row.exit ?? /^(?:NO_TALLY|RED|CRASH)$/);
  if (hasNames) expect.soft((await run('replaced', red)).reason).toMatch(/doubles" did not run/);
});

describe.each(['node', NODE_24])('the dots of %s --test', (node) => {
  test('are counted, with those of suites and skips', async () => {
    const command = `${node} --test --test-reporter=dot`;
    const [green, red] = [await runCheck(nodeTest('green'), command), await runCheck(nodeTest('red'), command)];
    expect([green.summary, red.summary, red.names]).toEqual(['GREEN 6/6', 'RED 4/6', undefined]);
    expect((await runCheck(nodeTest('exit'), command, { expect: expectationOf(green) })).status).toBe('WRONG_TOTAL');
  });
});
