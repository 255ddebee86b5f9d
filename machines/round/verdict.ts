import { wordsOf } from './kept-tests/reading/tokens.ts';
import { type Expectation, formatTally, type Reading, type Tally, type TallyFormat, type Verdict } from './tally.ts';

const SOURCES: Record<TallyFormat, string> = {
  fitness: 'a FITNESS line',
  tap: 'TAP',
  junit: 'JUnit XML',
  exit: 'its exit code alone',
  cargo: "cargo test's output",
  nextest: "nextest's output",
  go: "go test's output",
  pytest: "pytest's output",
  unittest: "unittest's output",
  jest: "jest's output",
  vitest: "vitest's output",
  mocha: "mocha's output",
  node: "node --test's output",
  ctest: "CTest's output",
};

const QUOTED_NAMES = 3;

/** A verdict carries a tally only when that tally can be believed, and names with any count. */
export function judgeReading(reading: Reading, expectation: Expectation): Verdict {
  const { skipped, marks } = reading;
  const verdict = { ...judgeCount(reading, expectation), ...(skipped && { skipped }), ...(marks && { marks }) };
  return reading.names && (verdict.tally || verdict.reached) ? { ...verdict, names: reading.names } : verdict;
}

function judgeCount({ exitCode, tally, fault, failures, names, formats }: Reading, expectation: Expectation): Verdict {
  if (fault) return { ...fault, tally: null };
  if (!tally) return noTally('The test command reported no result.');
  if (tally.passed > tally.total) return noTally(`${formatTally(tally)} counts more passes than tests.`);
  if (tally.total === 0) return noTally('No test ran (pass=0/0). Skipped tests do not count.');
  if (tally.passed < tally.total) return { status: 'RED', tally, failures, reason: describeRed(tally, exitCode) };

  if (exitCode !== 0) {
    const reason = `The test command reported ${formatTally(tally)} but exited with ${exitCode}. It must exit with 0.`;
    return { status: 'CRASH', tally: null, reached: tally, reason };
  }
  if (expectation.format && expectation.format !== tally.format && !formats?.includes(expectation.format)) {
    const [expected, actual] = [SOURCES[expectation.format], SOURCES[tally.format]];
    return noTally(
      `The tests report by ${expected}, but this run reported by ${actual}. Do not print results or end the test process.`,
    );
  }
  const wrongTotal = describeMissing(expectation, names?.passed) ?? describeWrongTotal(tally, expectation);
  if (wrongTotal) return { status: 'WRONG_TOTAL', tally, reason: wrongTotal };

  const { metricAbove } = expectation;
  if (metricAbove !== undefined && (tally.metric === null || tally.metric <= metricAbove)) {
    const reason = `Every test passed, but the metric is ${tally.metric ?? 'missing'} and must be above ${metricAbove}.`;
    return { status: 'RED', tally, reason };
  }
  return { status: 'GREEN', tally, reason: '' };
}

const noTally = (reason: string): Verdict => ({ status: 'NO_TALLY', tally: null, reason });

const describeRed = (tally: Tally, exitCode: number | null): string =>
  tally.format === 'exit'
    ? `The test command exited with ${exitCode}.`
    : `${tally.total - tally.passed} of ${tally.total} tests failed (${formatTally(tally)}).`;

function describeMissing({ names: expected = [], places }: Expectation, passed: string[] = []): string | undefined {
  if (expected.length === 0) return undefined;
  // A test that failed or returned before its subtests ran is known by those once they do.
  const present = new Set(passed.flatMap(withParents));
  const absent = expected.filter((name) => !present.has(name));
  const missing = places ? notMoved(absent, expected, passed, places) : absent;
  if (missing.length === 0) return undefined;
  const quoted = missing.slice(0, QUOTED_NAMES).map((name) => `"${name}"`);
  const more = missing.length > QUOTED_NAMES ? ` and ${missing.length - QUOTED_NAMES} more` : '';
  return `Every test that ran passed, but ${quoted.join(', ')}${more} did not run. No test may be removed, renamed, skipped or ignored.`;
}

/** Each new name stands for one absent name that differs from it only in where the test is. */
function notMoved(absent: string[], expected: string[], passed: string[], places: string[]): string[] {
  const [known, isPlace] = [new Set(expected), new Set(places)];
  const keyOf = (name: string): string =>
    wordsOf(name.replace(/ #\d+$/, ''))
      .filter((word) => !isPlace.has(word))
      .join(' ');
  const arrived = new Map<string, number>();
  for (const key of passed.filter((name) => !known.has(name)).map(keyOf)) arrived.set(key, (arrived.get(key) ?? 0) + 1);
  return absent.filter((name) => {
    const count = arrived.get(keyOf(name)) ?? 0;
    arrived.set(keyOf(name), count - 1);
    return count <= 0;
  });
}

const withParents = (name: string): string[] =>
  name.split(' > ').map((_, index, parts) => parts.slice(0, index + 1).join(' > '));

function describeWrongTotal({ total, format }: Tally, { exact, atLeast = 0 }: Expectation): string | undefined {
  if (exact === undefined ? total >= atLeast : total === exact) return undefined;
  const wanted = exact === undefined ? `at least ${atLeast}` : `exactly ${exact}`;
  if (format === 'exit')
    return `The run must count ${wanted} tests, but gave only an exit code. It has to print a test runner's own output, TAP or a FITNESS line, or write JUnit XML.`;
  const advice =
    total > (exact ?? atLeast)
      ? 'Add no tests to what this command runs.'
      : 'Skipped tests do not count, and nothing may end the test process early.';
  return `Every test that ran passed, but the total is ${total} and must be ${wanted}. ${advice}`;
}
