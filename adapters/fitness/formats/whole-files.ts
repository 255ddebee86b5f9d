const SCRIPT = /\.[cm]?[jt]sx?$/;
const ABSOLUTE = /^(?:\/|[A-Za-z]:\\|file:)/;
const TEST_SUFFIX = /[._-](?:test|spec)\.\w+$/;
const TEST_PREFIX = /(?:^|[/\\])test(?:-[^/\\]*)?\.\w+$/;
const IN_TEST_FOLDER = /^(?:\S*[/\\])?(?:tests?|__tests__|specs?)[/\\]/;
const HELPER = /^(?:_(?!_)|(?:test-)?(?:helpers?|support|fixtures?|utils?|common|setup|mocks?|lib)(?:\.|$))/;

/** Runners report a file that fails to load as a test, named by its path. */
export const isScriptPath = (name: string): boolean =>
  name.length <= 1000 && SCRIPT.test(name) && !name.includes(' > ');

/**
 * node:test reports a file that exits with 0 before any result as one passing test, named by its path.
 * Only the workspace can tell a path with a space from a sentence: `spaced` has the last part of each such path.
 */
export function isWholeFile(name: string, total: number, spaced: Set<string> | undefined): boolean {
  if (!isScriptPath(name)) return false;
  const isAbsolute = ABSOLUTE.test(name);
  const startsAsPath = isAbsolute || IN_TEST_FOLDER.test(name);
  if (/\s/.test(isAbsolute ? lastPart(name) : name)) return spaced?.has(lastPart(name)) ?? startsAsPath;
  return startsAsPath || TEST_SUFFIX.test(name) || total === 1 || TEST_PREFIX.test(name);
}

export const lastPart = (path: string): string => path.split(/[/\\]/).at(-1) ?? '';

/** `node --test` also runs the helpers under test/, which never had any test. */
export function isHelper(path: string): boolean {
  const parts = path.split(/[/\\]/);
  const folder = parts.lastIndexOf('test');
  if (TEST_SUFFIX.test(path)) return false;
  return parts.slice(folder < 0 ? -1 : folder + 1).some((part) => HELPER.test(part));
}
