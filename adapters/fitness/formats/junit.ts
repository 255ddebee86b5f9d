import { XMLParser } from 'fast-xml-parser';
import type { TallyFormat } from '../../../machines/round/tally.ts';
import { orUndefined } from '../../errors/or-undefined.ts';
import { type Case, describeFailure, hasFailed, isSkipped, nameOf, unescaped } from './junit-case.ts';
import { qualified } from './line-parts.ts';
import {
  addFailedSuite,
  addTest,
  emptyCount,
  type FindRuns,
  noteFailure,
  type PrintedRun,
  type TestCount,
} from './test-count.ts';

const PRODUCERS: [TallyFormat, RegExp][] = [
  ['pytest', /<testsuite name="pytest"/],
  ['jest', /<testsuites name="jest tests"/],
  ['vitest', /<testsuites name="vitest tests"/],
  ['mocha', /<testsuites? name="Mocha Tests"/],
  ['nextest', /<testsuites name="nextest-run"/],
  ['node', /<!-- duration_ms /],
  ['ctest', / status="(?:run|fail|notrun|disabled)">/],
];

interface Suite extends Case {
  testsuites?: Suite[];
  testsuite?: Suite[];
  testcase?: Case[];
  '@errors'?: string;
  '@tests'?: string;
}

export function countJunit(xml: string): TestCount {
  const document = parseXml(xml);
  if (!document) return { ...emptyCount(), unfinished: 'its JUnit report is not well-formed XML' };
  const count = { ...emptyCount(), producer: PRODUCERS.find(([, sign]) => sign.test(xml))?.[0] };
  for (const root of [document, ...(document.testsuites ?? [])]) countSuite(root, count, undefined);
  return count;
}

/** Reports that a runner printed, where it was given no file. */
export const findJunitRuns: FindRuns = (lines) => {
  const runs: PrintedRun[] = [];
  let open: { start: number; closing: string } | undefined;
  for (const [end, line] of lines.entries()) {
    const root = /^(?:<\?xml [^>]*>)?<(testsuites?)(?:[ >]|$)/.exec(line)?.[1];
    if (root) open ??= { start: end, closing: `</${root}>` };
    if (!open || !line.trimEnd().endsWith(open.closing)) continue;
    runs.push({ ...countJunit(lines.slice(open.start, end + 1).join('\n')), start: open.start, end });
    open = undefined;
  }
  return runs;
};

function parseXml(xml: string): Suite | undefined {
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: '@',
    processEntities: false,
    parseTagValue: false,
    isArray: (name) => ['testsuites', 'testsuite', 'testcase'].includes(name),
  });
  return orUndefined(() => parser.parse(xml, true));
}

function countSuite(suite: Suite, count: TestCount, path: string | undefined): void {
  const failedBefore = count.failed;
  for (const inner of suite.testsuite ?? []) countSuite(inner, count, qualified(path, unescaped(inner['@name'] ?? '')));
  for (const test of realCases(suite, count)) {
    count.skipped += Number(isSkipped(test));
    if (isSkipped(test)) continue;
    const name = nameOf(test, path, count.producer);
    if (hasFailed(test)) {
      addTest(count, false, name);
      if (!name && test['@name'] !== undefined) count.surplus += 1;
      noteFailure(count, () => describeFailure(test));
    }
    // pytest leaves a nameless case for the test that it was stopped in.
    else if (test['@name'] === undefined) count.unfinished = 'its JUnit report has a test with no name';
    else {
      addTest(count, true, name);
      if (path === undefined) count.topLevel.push(unescaped(test['@name']));
    }
  }
  if (count.producer === 'jest') count.passed -= todosIn(suite);
  if (count.failed === failedBefore && (hasFailed(suite) || Number(suite['@errors']) > 0)) addFailedSuite(count);
}

/** jest-junit has two cases for a file that fails to load. */
function realCases({ testcase = [] }: Suite, { producer }: TestCount): Case[] {
  const isUnloaded = producer === 'jest' && testcase[0]?.['@classname'] === 'Test suite failed to run';
  return isUnloaded ? testcase.slice(0, 1) : testcase;
}

/** jest-junit writes a todo like a pass, and leaves it out of the suite's total only. */
function todosIn({ testcase = [], '@tests': total }: Suite): number {
  const passes = testcase.filter((test) => test['@name'] !== undefined && !isSkipped(test) && !hasFailed(test)).length;
  const hookFailures = testcase.filter((test) => hasFailed(test) && !nameOf(test, undefined, 'jest')).length;
  return Math.min(Math.max(testcase.length - hookFailures - Number(total) || 0, 0), passes);
}
