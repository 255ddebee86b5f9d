import type { TallyFormat } from '../../machines/round/tally.ts';
import { noTally, type SourceReading } from './fitness-line.ts';

/** The leaf tests of a run. Skipped and todo tests are in neither number, so skipping a test lowers the total. */
export interface TestCount {
  passed: number;
  failed: number;
  /** Names of the passed tests that stand outside any suite. */
  topLevel: string[];
  failures: string[];
  /** Why the run did not reach its end. */
  unfinished?: string;
}

const QUOTED_FAILURES = 8;
const FAILURE_CHARACTERS = 700;
const SCRIPT = /\.[cm]?[jt]sx?$/;
const ABSOLUTE = /^(?:\/|[A-Za-z]:\\|file:)/;
const TEST_SUFFIX = /[._-](?:test|spec)\.\w+$/;
const TEST_PREFIX = /(?:^|[/\\])test(?:-[^/\\]*)?\.\w+$/;
const IN_TEST_FOLDER = /^(?:\S*[/\\])?(?:tests?|__tests__|specs?)[/\\]/;
const HELPER = /^(?:_(?!_)|(?:test-)?(?:helpers?|support|fixtures?|utils?|common|setup|mocks?|lib)(?:\.|$))/;

export function reportCount(
  { passed, failed, topLevel, failures, unfinished }: TestCount,
  format: TallyFormat,
): SourceReading {
  const files = topLevel.filter((name) => isWholeFile(name, passed + failed));
  const tests = passed - files.length;
  const emptied = files.find((file) => !isHelper(file));
  const tally = { passed: tests, total: tests + failed, metric: null, format };
  if (failed === 0 && unfinished) return noTally(`The test run did not finish: ${unfinished}.`, tally);
  if (failed === 0 && emptied)
    return noTally(`${emptied} ended without reporting any test. Nothing that it loads may exit the process.`, tally);
  return failed === 0 ? { tally } : { tally, failures };
}

/** Keeps the start of the first few failures. */
export function noteFailure({ failures }: TestCount, describe: () => string): void {
  if (failures.length < QUOTED_FAILURES) failures.push(describe().trim().slice(0, FAILURE_CHARACTERS));
}

/** node:test reports a file that exits with 0 before any result as one passing test, named by its path. */
function isWholeFile(name: string, total: number): boolean {
  if (name.length > 1000 || !SCRIPT.test(name) || name.includes(' > ')) return false;
  if (ABSOLUTE.test(name) || IN_TEST_FOLDER.test(name) || TEST_SUFFIX.test(name)) return true;
  const startsAsPath = /^[^\s/\\]+(?:[/\\]|$)/.test(name);
  return startsAsPath && (total === 1 || TEST_PREFIX.test(name));
}

/** `node --test` also runs the helpers under test/, which never had any test. */
function isHelper(path: string): boolean {
  const parts = path.split(/[/\\]/);
  const folder = parts.lastIndexOf('test');
  if (TEST_SUFFIX.test(path)) return false;
  return parts.slice(folder < 0 ? -1 : folder + 1).some((part) => HELPER.test(part));
}
