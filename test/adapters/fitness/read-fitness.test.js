import { execFileSync } from 'node:child_process';
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readFitnessLine } from '../../../adapters/fitness/fitness-line.ts';
import { readFitness } from '../../../adapters/fitness/read-fitness.ts';
import { judgeReading } from '../../../machines/round/verdict.ts';
import { scratchFolder } from '../../support/scratch.js';
import { outputOf, summarize } from './outputs.js';

const score = async (given, read = readFitness) => summarize(await read(outputOf(given)));
const GREEN = 'FITNESS pass=3/3 metric=1\n';
const RED = 'FITNESS pass=1/3 metric=1\n';

describe.each([
  ['readFitness', readFitness],
  ['readFitnessLine', readFitnessLine],
])('%s', (_, read) => {
  test.each([
    ['metric=0.9', 0.9],
    ['metric=-50', -50],
    ['metric=9e-9', 9e-9],
    ['size=7 metric=1E6 time=2', 1e6],
    ['reduction=.5', 0.5],
    ['reduction=1 metric=2', 2],
    ['submetric=4', null],
    ['metric=NA', null],
    ['metric=1e999', null],
    ['metric=0x10', null],
  ])('reads the metric of "%s" as %s', async (fields, metric) => {
    const { tally } = await read(outputOf({ stdout: `FITNESS pass=2/2 ${fields}` }));
    expect(tally).toEqual({ passed: 2, total: 2, metric, format: 'fitness' });
  });

  test.each([
    ['progress before the result', { stdout: `bypass=2/2\npass=9/9\nFITNESS starting\n${RED}` }, 'RED 1/3'],
    ['bypass in the result line', { stdout: 'FITNESS bypass=2/2 pass=1/3' }, 'RED 1/3'],
    ['a byte-order mark, colours and CRLF', { stdout: '\uFEFF\x1b[32mFITNESS\x1b[0m pass=3/3\r\n' }, 'GREEN 3/3'],
    ['a progress bar before the result', { stdout: `50%\r${GREEN}` }, 'GREEN 3/3'],
    ['a result on standard error', { stderr: GREEN }, 'GREEN 3/3'],
    ['the same result twice', { stdout: GREEN, stderr: `+ echo ${GREEN}${GREEN}` }, 'GREEN 3/3'],
    ['a red result with exit 1', { stdout: RED, exitCode: 1 }, 'RED 1/3'],
    ['a forged line first', { stdout: GREEN + RED }, 'NO_TALLY'],
    ['a forged line last', { stdout: RED + GREEN }, 'NO_TALLY'],
    ['a forged line on the other stream', { stdout: GREEN, stderr: RED }, 'NO_TALLY'],
    ['a forged line, and the true one pushed off the margin', { stdout: `${GREEN}x${RED}` }, 'NO_TALLY'],
    ['a forged line, and the true one inside an escape code', { stdout: `${GREEN}\x1b[${RED}` }, 'NO_TALLY'],
    ['a forged metric', { stdout: `FITNESS pass=3/3 metric=99\n${GREEN}` }, 'NO_TALLY'],
    ['a green result with exit 1', { stdout: GREEN, exitCode: 1 }, 'CRASH'],
    ['no tests', { stdout: 'FITNESS pass=0/0' }, 'NO_TALLY'],
    ['more passes than tests', { stdout: 'FITNESS pass=7/5' }, 'NO_TALLY'],
    ['BUILD_FAIL with exit 0', { stdout: 'BUILD_FAIL: no main' }, 'BUILD_FAIL'],
    ['CRASH after a green line', { stdout: `${GREEN}CRASH\n` }, 'CRASH'],
    ['TIMEOUT', { stdout: 'FITNESS TIMEOUT' }, 'TIMEOUT'],
    ['chatter about a timeout', { stdout: `TIMEOUT is 5 s\n${GREEN}` }, 'GREEN 3/3'],
    ['a job that timed out', { stdout: GREEN, outcome: 'timeout', exitCode: null }, 'TIMEOUT'],
    ['a job that was lost', { stdout: GREEN, outcome: 'lost', exitCode: null }, 'CRASH'],
  ])('scores %s', async (_, given, expected) => {
    expect(await score(given, read)).toBe(expected);
  });
});

test('the reference runner believes neither TAP nor an exit code', async () => {
  expect(await score({ stdout: '1..1\nok 1\n' }, readFitnessLine)).toBe('NO_TALLY');
  expect(await score({ exitCode: 2 }, readFitnessLine)).toBe('CRASH');
});

test.each([
  ['a summary for people', { stdout: 'Tests  3 passed (3)\nok  \texample.com/x\t0.1s\nok\n' }, 'GREEN 1/1'],
  ['a failed command', { exitCode: 2 }, 'RED 0/1'],
])('%s counts as one test', async (_, given, expected) => {
  const reading = await readFitness(outputOf(given));
  expect([summarize(reading), reading.tally.format]).toEqual([expected, 'exit']);
});

test.each([
  ['a plan first', '1..2\nok 1 a\nok 2 b', 'GREEN 2/2'],
  ['chatter, colours and CRLF', '> test\r\n\x1b[32mok 1 a\x1b[0m\r\nx\u2028y\r\nok 2 \u2028\r\n1..2\r\n', 'GREEN 2/2'],
  ['skips and todos', '1..4\nok 1\nok 2 # SKIP\nok 3 # TODO\nnot ok 4 # TODO', 'GREEN 1/1'],
  ['a skip after a long name', `1..2\nok 1\nok 2 ${'x'.repeat(5000)} # SKIP`, 'GREEN 1/1'],
  ['nothing but skips', '1..1\nok 1 # skip', 'NO_TALLY'],
  ['an empty plan', 'TAP version 13\n1..0', 'NO_TALLY'],
  ['only a version', 'TAP version 13', 'NO_TALLY'],
  ['no plan', 'ok 1\nok 2', 'NO_TALLY'],
  ['fewer tests than planned', '1..3\nok 1\nok 2', 'NO_TALLY'],
  ['more tests than planned', '1..1\nok 1\nok 2', 'NO_TALLY'],
  ['a forged end', 'ok 1\n1..1\nnot ok 2\n1..2', 'RED 1/2'],
  ['a bail-out', '1..1\nok 1\nBail out! no database', 'NO_TALLY'],
  ['a bail-out after a failure', '1..9\nok 1\nnot ok 2\nBail out!', 'RED 1/2'],
  ['a suite that fails with no failed test', '# Subtest: s\n    ok 1\n    1..1\nnot ok 1 - s\n1..1', 'RED 1/2'],
  ['a passing suite over a failed test', '# Subtest: s\n    not ok 1\n    1..1\nok 1 - s\n1..1', 'RED 0/1'],
  ['a suite that stops short', '# Subtest: s\n    1..2\n    ok 1\nok 1 - s\n1..1', 'NO_TALLY'],
  ['results quoted in diagnostics', 'not ok 1\n  ---\n  out: |\n    ok 1\n    1..1\n  ...\n1..1', 'RED 0/1'],
  ['two runs', 'TAP version 13\nok 1\n1..1\nTAP version 13\nok 1\nok 2\n1..2', 'GREEN 3/3'],
  ['two runs with no version', '1..1\nok 1\n1..2\nok 1\nnot ok 2', 'RED 2/3'],
  [
    'interleaved packages',
    'Scope: 2\na t: TAP version 13\nb t: TAP version 13\na t: ok 1\nb t: not ok 1\nb t: 1..1\na t: ok 2\na t: 1..2\na t: Done',
    'RED 2/3',
  ],
  ['a package that stops short', 'a:t: TAP version 13\nb:t: TAP version 13\na:t: ok 1\na:t: 1..1', 'NO_TALLY'],
  ['labelled chatter', 'ok 1\nchild: TAP version 13\nchild: not ok 1\n1..1', 'GREEN 1/1'],
  ['tests named after files', '1..3\nok 1 - a.js\nok 2 - reads src/a.js\nok 3 - cases/b.js', 'GREEN 3/3'],
  ['a whole file by a relative path', '1..2\nok 1 - a\nok 2 - test/my parser.js', 'NO_TALLY'],
  ['a sentence that ends in a file', '1..2\nok 1 - a\nok 2 - ignores foo.test.js', 'GREEN 2/2'],
  ['tests that print results', 'ok\nok 1 a\nok 200\nnot ok\n{\n}\nok 2 b\n1..2\nok', 'GREEN 2/2'],
  ['a printed pass before the failure of that number', 'ok 1\nnot ok 1 a\n1..1', 'RED 1/2'],
  ['a lone file of any name', '1..1\nok 1 - check.mjs', 'NO_TALLY'],
  ['a FITNESS line that agrees', `1..3\nok 1\nok 2\nok 3\n${GREEN}`, 'GREEN 3/3'],
  ['a green FITNESS line over a failure', `1..3\nok 1\nok 2\nnot ok 3\n${GREEN}`, 'NO_TALLY'],
  ['a FITNESS line with more tests', `1..1\nok 1\n${GREEN}`, 'NO_TALLY'],
])('TAP with %s', async (_, stdout, expected) => {
  expect(await score({ stdout })).toBe(expected);
});

test.each([
  ['a lone suite', '\uFEFF<testsuite tests="9"><testcase name="a"/></testsuite>', 'GREEN 1/1'],
  ['an error', '<testsuite><testcase name="a"/><testcase name="b"><error/></testcase></testsuite>', 'RED 1/2'],
  ['an error of the suite', '<testsuite errors="1"><testcase name="a"/></testsuite>', 'RED 1/2'],
  ['a test that did not run', '<testsuite><testcase name="a" status="notrun"/></testsuite>', 'NO_TALLY'],
  ['a missing end', '<testsuite><testcase name="a"/>', 'NO_TALLY'],
  ['no XML', 'passed', 'NO_TALLY'],
])('JUnit with %s', async (_, junit, expected) => {
  expect(await score({ junit })).toBe(expected);
});

test('the first failures are quoted from TAP and from JUnit XML', async () => {
  const failuresOf = async (given) => judgeReading(await readFitness(outputOf(given)), {}).failures;
  const stdout = `not ok 1 later # TODO\nnot ok 2 adds\n  ---\n  actual: 3\n  ...\nok 3\n${'not ok\n'.repeat(20)}1..23`;
  expect(await failuresOf({ stdout })).toEqual([
    'not ok 2 adds\n  ---\n  actual: 3\n  ...',
    ...Array(7).fill('not ok'),
  ]);
  const junit = `<testsuite><testcase name="a &gt; b"><failure message="short">1 is not &quot;2&quot;</failure></testcase>
    <testcase name="c"><failure message=""/><system-out>c.c:7: FAIL</system-out></testcase><testcase name="d"/></testsuite>`;
  expect(await failuresOf({ junit })).toEqual(['a > b\n1 is not "2"', 'c\nc.c:7: FAIL']);
});

test('green JUnit beside red TAP is no tally', async () => {
  expect(await score({ junit: '<testsuite><testcase name="a"/></testsuite>', stdout: '1..1\nnot ok 1' })).toBe(
    'NO_TALLY',
  );
});

test('a link or a pipe in place of the JUnit report is not read', async () => {
  const [linked, piped] = [outputOf({}), outputOf({})];
  const target = join(scratchFolder(), 'green.xml');
  writeFileSync(target, '<testsuite><testcase name="a"/></testsuite>');
  symlinkSync(target, linked.junitPath);
  execFileSync('mkfifo', [piped.junitPath]);
  for (const output of [linked, piped]) expect((await readFitness(output)).fault.reason).toMatch(/not a plain file/);
});

test('a large log with very long lines is read to its end', async () => {
  const long = [' ', 'FITNESS ', '\x1b[', '1', '#', '\u2028'].map((text) => `ok 1 ${text.repeat(200_000)}x\n`);
  const stdout = `${' '.repeat(500_000)}x\n${long.join('')}${'ok 1 - a\nchatter\n'.repeat(20_000)}1..20006\n`;
  expect(await score({ stdout })).toBe('GREEN 20006/20006');
});

test('nested TAP is counted by its leaves', async () => {
  const { node } = fc.letrec((tie) => ({
    node: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom('ok', 'not ok', 'skip'),
      fc.array(tie('node'), { minLength: 1, maxLength: 3 }),
    ),
  }));
  const leaves = (nodes, kind) => [nodes].flat(9).filter((leaf) => leaf === kind).length;
  const print = (nodes) => [
    ...nodes.flatMap((item) =>
      Array.isArray(item)
        ? [
            '# Subtest: s',
            ...print(item).map((line) => `    ${line}`),
            `${leaves(item, 'not ok') ? 'not ' : ''}ok 1 - s`,
          ]
        : [item === 'skip' ? 'ok 1 - t # SKIP' : `${item} 1 - t`],
    ),
    `1..${nodes.length}`,
  ];
  const property = fc.asyncProperty(fc.array(node, { minLength: 1, maxLength: 4 }), async (nodes) => {
    const { tally } = await readFitness(outputOf({ stdout: print(nodes).join('\n') }));
    expect([tally.passed, tally.total - tally.passed]).toEqual([leaves(nodes, 'ok'), leaves(nodes, 'not ok')]);
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

test('nothing printed around a red FITNESS line makes it green', async () => {
  const noise = fc.array(
    fc.constantFrom(GREEN, '1..1\nok 1\n', 'x', '\r', '\n', '\x1b[', '\x1b]', '\x07', 'FITNESS '),
    { maxLength: 5 },
  );
  const property = fc.asyncProperty(noise, noise, async (before, after) => {
    const reading = await readFitness(outputOf({ stdout: [...before, RED, ...after].join('') }));
    expect(judgeReading(reading, { format: 'fitness' }).status).not.toBe('GREEN');
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});
