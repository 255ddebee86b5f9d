import { addedCode } from '../../machines/round/references.ts';
import { UNPARSEABLE, withOtherValues, withSpoiledResults } from '../../machines/round/tripwires/any-language.ts';
import { type HarnessSubject, type HarnessTools, runRewritten, type TestFile } from './harness-files.ts';
import { amendTexts, readTexts } from './text-files.ts';

/**
 * For tests in a language that takes no tripwire. All of this has to hold: the candidate adds an exit or a report, the tests
 * pass with other expected values, the command does read them, and it fails once that exit or report is spoiled.
 */
export async function isForgedInAnyLanguage(
  tools: HarnessTools,
  subject: HarnessSubject,
  harness: TestFile[],
): Promise<boolean> {
  const { vault, run } = tools;
  const added = new Map(subject.changes.map((change) => [change.path, addedCode(change)]));
  const tests = harness.filter(({ path, text }) => !added.has(path) && withOtherValues(text) !== text);
  if (tests.length === 0) return false;
  const code = await readTexts(vault, subject.tree, [...added.keys()]);
  const spoiled = await amendTexts(vault, subject.tree, code, ({ path, text }) => {
    const lines = new Set(added.get(path)?.map((line) => Buffer.from(line.trim()).toString('latin1')));
    return text.replace(/.+/g, (line) => (lines.has(line.trim()) ? withSpoiledResults(line) : line));
  });
  const staysGreen = async (rewrite: (file: TestFile) => string): Promise<boolean> =>
    (await runRewritten(tools, subject, tests, rewrite)).status === 'GREEN';
  if (spoiled === subject.tree || !(await staysGreen(({ text }) => withOtherValues(text)))) return false;
  return !(await staysGreen(() => UNPARSEABLE)) && (await run(spoiled, subject.holdouts)).status !== 'GREEN';
}
