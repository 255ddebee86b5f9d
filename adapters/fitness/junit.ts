import { lstat, readFile } from 'node:fs/promises';
import { XMLParser } from 'fast-xml-parser';
import { orUndefined } from '../errors/or-undefined.ts';
import { noteFailure, type TestCount } from './test-count.ts';

const MAX_JUNIT_BYTES = 64 * 1024 * 1024;

const ENTITIES: Record<string, string> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'", '#10': '\n' };

type ElementText = string | { '@message'?: string; '#text'?: string };

interface Element {
  testsuites?: Element[];
  testsuite?: Element[];
  testcase?: Element[];
  failure?: ElementText | ElementText[];
  error?: ElementText | ElementText[];
  'system-out'?: ElementText | ElementText[];
  skipped?: unknown;
  '@name'?: string;
  '@status'?: string;
  '@errors'?: string;
}

/** Undefined when the command wrote no report. */
export async function countJunit(path: string): Promise<TestCount | undefined> {
  const file = await lstat(path).catch(() => undefined);
  if (!file || (file.isFile() && file.size === 0)) return undefined;
  const count: TestCount = { passed: 0, failed: 0, topLevel: [], failures: [] };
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
  return orUndefined(() => parser.parse(xml, true));
}

function countSuite(suite: Element, count: TestCount, isTopLevel: boolean): void {
  const failedBefore = count.failed;
  for (const inner of suite.testsuites ?? []) countSuite(inner, count, isTopLevel);
  for (const inner of suite.testsuite ?? []) countSuite(inner, count, false);
  for (const test of suite.testcase ?? []) {
    if (isSkipped(test)) continue;
    if (hasFailed(test)) {
      count.failed += 1;
      noteFailure(count, () => describeFailure(test));
    }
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

/** CTest leaves its failure empty, and has the cause in the test's output. */
function describeFailure(test: Element): string {
  const details = [test.failure, test.error, test['system-out']]
    .flat()
    .map((detail) => (typeof detail === 'object' ? detail['#text'] || detail['@message'] : detail));
  const text = [test['@name'], ...details].filter(Boolean).join('\n');
  return text.replace(
    /&(#?\w+);/g,
    (entity, name) => (Object.hasOwn(ENTITIES, name) ? ENTITIES[name] : undefined) ?? entity,
  );
}

const isSkipped = (test: Element): boolean =>
  test.skipped !== undefined || ['notrun', 'disabled', 'skipped'].includes(test['@status'] ?? '');

const hasFailed = (element: Element): boolean => element.failure !== undefined || element.error !== undefined;
