import type { TallyFormat } from '../../../machines/round/tally.ts';
import { qualified } from './line-parts.ts';
import { MOCHA_NON_TEST } from './mocha.ts';
import { isScriptPath } from './whole-files.ts';

const ENTITIES: Record<string, string> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'", '#10': '\n' };
const CTEST_COULD_NOT_RUN = /^(?:Unable to find|Required Files Missing|Fixture dependency failed|Failed to)/i;
const NON_TEST =
  /^(?:classMethod|initializationError|executionError|TestMain|\[\w+ failed\])$|Test (?:suite failed to run|execution failure)|Gradle Test Executor/;

type ElementText = string | { '@message'?: string; '#text'?: string };

export interface Case {
  failure?: ElementText | ElementText[];
  error?: ElementText | ElementText[];
  'system-out'?: ElementText | ElementText[];
  skipped?: ElementText;
  '@name'?: string;
  '@classname'?: string;
  '@status'?: string;
}

const messageOf = (text: Case['error']): string =>
  (typeof text === 'object' && '@message' in text && text['@message']) || '';

/** CTest writes a test whose program is missing as a skip. */
const couldNotRun = (test: Case): boolean =>
  test['@status'] === 'notrun' && CTEST_COULD_NOT_RUN.test(messageOf(test.skipped));

export const isSkipped = (test: Case): boolean =>
  !couldNotRun(test) &&
  (test.skipped !== undefined || ['notrun', 'disabled', 'skipped'].includes(test['@status'] ?? ''));

export const hasFailed = (test: Case): boolean =>
  test.failure !== undefined || test.error !== undefined || couldNotRun(test);

/** Undefined for a failed file, class or hook that is written as a test. */
export function nameOf(test: Case, suite: string | undefined, producer: TallyFormat | undefined): string | undefined {
  const [name, owner] = [unescaped(test['@name'] ?? ''), unescaped(test['@classname'] ?? '')];
  const isClass = name === owner && producer !== 'ctest' && producer !== 'jest';
  const isFile = isScriptPath(name) || messageOf(test.error) === 'collection failure';
  const isOther = [name, owner].some((text) => NON_TEST.test(text)) || MOCHA_NON_TEST.test(name);
  if (!name || (hasFailed(test) && (isClass || isFile || isOther))) return undefined;
  return qualified(producer === 'node' ? suite : name === owner ? undefined : owner, name);
}

/** CTest leaves its failure empty, and has the cause in the test's output. */
export function describeFailure(test: Case): string {
  const details = [test.failure, test.error, test['system-out']]
    .flat()
    .map((detail) => (typeof detail === 'object' ? detail['#text'] || detail['@message'] : detail));
  return unescaped([test['@name'], ...details].filter(Boolean).join('\n'));
}

export const unescaped = (text: string): string =>
  text.replace(/&(#?\w+);/g, (entity, name) => (Object.hasOwn(ENTITIES, name) ? ENTITIES[name] : undefined) ?? entity);
