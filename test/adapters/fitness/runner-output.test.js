import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readFitness } from '../../../adapters/fitness/read-fitness.ts';
import { judgeReading } from '../../../machines/round/verdict.ts';
import { outputOf, summarize } from './outputs.js';
import { PRINTERS } from './printed-logs.js';

const read = (lines, more) => readFitness(outputOf({ stdout: lines.join('\n'), ...more }));
const resultsOf = (prefix) =>
  fc
    .array(fc.constantFrom('pass', 'pass', 'fail', 'skip'), { maxLength: 5 })
    .map((results) => ['pass', ...results].map((result, index) => [`${prefix}${index}`, result]));
const printer = fc.constantFrom(...Object.keys(PRINTERS));
const anyRun = fc.record({ printer, results: resultsOf('own'), inner: printer, innerResults: resultsOf('inner') });
const print = ({ printer, results, inner, innerResults }, time = 1) =>
  PRINTERS[printer](results, inner ? PRINTERS[inner](innerResults, [], time) : [], time);
const check = (...parts) => fc.assert(fc.asyncProperty(...parts), { seed: 13, numRuns: 150 });

test('runs are added up without the runs inside them, also behind labels', () =>
  check(fc.array(anyRun, { minLength: 1, maxLength: 3 }), fc.boolean(), async (runs, isLabelled) => {
    const logs = runs.map((run) => print(run));
    const interleaved = logs
      .flatMap((lines, label) => lines.map((line, turn) => ({ turn, line: `p${label}:test: ${line}` })))
      .sort((a, b) => a.turn - b.turn);
    const { tally, names } = await read(isLabelled ? interleaved.map(({ line }) => line) : logs.flat());
    const all = runs.flatMap(({ results }) => results.map(([, result]) => result));
    const [passed, failed] = ['pass', 'fail'].map((kind) => all.filter((result) => result === kind).length);
    expect([tally.passed, tally.total, new Set(names.passed).size]).toEqual([passed, passed + failed, passed]);
    expect(names.passed.concat(names.failed).join()).not.toContain('inner');
  }));

test('the names of a red run are met by its green run, and not by one with a test replaced', () =>
  check(anyRun, async (run) => {
    const { names } = await read(print(run, 7));
    const mended = run.results.map(([name, result]) => [name, result === 'fail' ? 'pass' : result]);
    const judge = async (results) =>
      judgeReading(await read(print({ ...run, results }, 345)), { names: [...names.passed, ...names.failed] }).status;
    expect([await judge(mended), await judge(mended.with(0, ['other', 'pass']))]).toEqual(['GREEN', 'WRONG_TOTAL']);
  }));

test('a run that is cut off after its first test is never green', () =>
  check(printer, resultsOf('own'), fc.nat(), async (printer, results, cut) => {
    const lines = print({ printer, results });
    expect(summarize(await read(lines.slice(0, 2 + (cut % (lines.length - 2)))))).not.toMatch(/GREEN/);
  }));

test('lines in any order give a reading that can be judged', () =>
  check(
    fc.array(anyRun, { maxLength: 4 }).chain((runs) => fc.shuffledSubarray(runs.flatMap((run) => print(run)))),
    async (lines) => {
      const { tally, fault } = await read(lines);
      expect(fault?.status === 'NO_TALLY' || (tally.passed >= 0 && tally.passed <= tally.total)).toBe(true);
    },
  ));

test("a FITNESS line rules over a runner's summary", async () => {
  const lines = print({ printer: 'pytest', results: [['a', 'fail']] });
  expect(summarize(await read([...lines, 'FITNESS pass=5/5']))).toBe('GREEN 5/5');
});

test('a name holds no path of its workspace', async () => {
  const results = [['reads[/state/workspaces/slots/7/work/data.txt]', 'pass']];
  expect((await read(print({ printer: 'pytest', results }))).names.passed).toEqual(['a.py::reads[data.txt]']);
});

// A reader that is slower than linear would not end on these.
test('floods of beginnings, of ends and of one character are read to the end', async () => {
  const sample = Object.keys(PRINTERS).flatMap((printer) => print({ printer, results: [['a', 'fail']] }));
  const others = [
    '  1 passing (1ms)',
    '  ✔ a',
    'ℹ tests 1',
    '▶ a',
    'PASS a.js',
    'Ran 1 test in 0s',
    '<testsuite>',
    'a: b',
  ];
  const floods = [...sample, ...others].map((line) => `${line}\n`.repeat(10_000));
  const long = [' ', '.', '=', '_', '1', 'test ', '--- PASS: ', ' (', '::', ' ... ', '/'].flatMap((text) =>
    ['', ...sample, ...others].map((start) => `${start.slice(0, 14)}${text.repeat(20_000 / text.length)}!\n`),
  );
  expect(summarize(await read([...floods, ...long], { exitCode: 1 }))).toMatch(/^RED/);
});
