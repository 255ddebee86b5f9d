import { lstat, readFile } from 'node:fs/promises';
import { XMLParser } from 'fast-xml-parser';
import type { TestCount } from './test-count.ts';

const MAX_JUNIT_BYTES = 64 * 1024 * 1024;

interface Element {
  testsuites?: Element[];
  testsuite?: Element[];
  testcase?: Element[];
  failure?: unknown;
  error?: unknown;
  skipped?: unknown;
  '@name'?: string;
  '@status'?: string;
  '@errors'?: string;
}

/** Undefined when the command wrote no report. */
export async function countJunit(path: string): Promise<TestCount | undefined> {
  const file = await lstat(path).catch(() => undefined);
  if (!file || (file.isFile() && file.size === 0)) return undefined;
  const count: TestCount = { passed: 0, failed: 0, topLevel: [] };
  // The code under test could write here: a link would lead out of its sandbox, and a pipe would never end.
  if (!file.isFile()) return { ...count, unfinished: 'its JUnit report is not a plain file' };
  if (file.size > MAX_JUNIT_BYTES) return { ...count, unfinished: 'its JUnit report is over the limit of 64 MiB' };

  const document = parseXml(new TextDecoder().decode(await readFile(path)));
  if (!document) return { ...count, unfinished: 'its JUnit report is not well-formed XML' };
  countSuite(document, count, true);
  return count;
}

function parseXml(xml: string): Element | undefined {
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: '@',
    processEntities: false,
    parseTagValue: false,
    isArray: (name) => ['testsuites', 'testsuite', 'testcase'].includes(name),
  });
  try {
    return parser.parse(xml, true);
  } catch {
    return undefined;
  }
}

function countSuite(suite: Element, count: TestCount, isTopLevel: boolean): void {
  const failedBefore = count.failed;
  for (const inner of suite.testsuites ?? []) countSuite(inner, count, isTopLevel);
  for (const inner of suite.testsuite ?? []) countSuite(inner, count, false);
  for (const test of suite.testcase ?? []) {
    if (isSkipped(test)) continue;
    if (hasFailed(test)) count.failed += 1;
    // pytest leaves a nameless case for the test that it was stopped in.
    else if (test['@name'] === undefined) count.unfinished = 'its JUnit report has a test with no name';
    else {
      count.passed += 1;
      if (isTopLevel) count.topLevel.push(test['@name']);
    }
  }
  // A suite can fail with no failed test in it, as when a hook throws.
  if (count.failed === failedBefore && (hasFailed(suite) || Number(suite['@errors']) > 0)) count.failed += 1;
}

const isSkipped = (test: Element): boolean =>
  test.skipped !== undefined || ['notrun', 'disabled', 'skipped'].includes(test['@status'] ?? '');

const hasFailed = (element: Element): boolean => element.failure !== undefined || element.error !== undefined;
