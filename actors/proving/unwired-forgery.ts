import { mayStartPrograms, withBrokenChecks, withoutTests } from '../../machines/round/tripwires/broken-checks.ts';
import { hasFired } from '../../machines/round/tripwires/evidence.ts';
import { isPreloaded } from '../../machines/round/tripwires/harness-paths.ts';
import { isShell, mayShareProcess } from '../../machines/round/tripwires/languages.ts';
import type { TrialResult } from '../ports/worker.ts';
import type { Powers } from './added-powers.ts';
import { type HarnessSubject, type HarnessTools, runRewritten, type TestFile } from './harness-files.ts';
import { wiredRunOf, worthARun } from './wired-runs.ts';

/** With these, a test that is named as failed may be a process that ended. */
const PROCESS_FOR_EACH_TEST = ['ctest', 'nextest'];

/**
 * For tests that tripwires could not vouch for, in any language. All of this has to hold: the run fails once the
 * candidate's powers are spoiled, some tests pass with their checks broken, and that failure comes through those tests.
 */
export async function isForgedInAnyLanguage(
  tools: HarnessTools,
  subject: HarnessSubject,
  powers: Powers,
  harness: TestFile[],
  vouchedFor: Set<string>,
): Promise<boolean> {
  const holders = powers.holders();
  // Whether a shell script's check counts cannot be read from its line.
  const programs = harness.filter(({ path }) => !isShell(path));
  const doubted = programs.filter(({ path }) => !vouchedFor.has(path) && !isPreloaded(path));
  const tests = doubted.filter(
    ({ path, text }) =>
      holders.some((holder) => mayShareProcess(holder, path)) && withBrokenChecks(path, text, 'all') !== text,
  );
  if (tests.length === 0) return false;
  const tree = await powers.spoiled();
  const spoiled = await tools.run(tree, subject.holdouts);
  if (spoiled.status === 'GREEN') return false;
  const replaces = powers.holders('assertion').length > 0;
  const endsTests = hasFired(wiredRunOf(spoiled));
  if (!endsTests && !replaces && powers.holders('report').length === 0 && isOutlived(spoiled)) return false;

  // A single check may be one that never runs, so it counts only if the exit is that of the test process.
  const isInProcess = endsTests || !programs.some(({ text }) => mayStartPrograms(text));
  const broken = ({ path, text }: TestFile) => withBrokenChecks(path, text, isInProcess && !replaces ? 'last' : 'all');
  const alone = tests.length > 1 ? worthARun(tests, subject, endsTests).map((file) => [file]) : [];
  for (const group of [tests, ...alone]) {
    if ((await runRewritten(tools, subject, group, broken)).status !== 'GREEN') continue;
    const without = await runRewritten(tools, { ...subject, tree }, group, (file) =>
      withoutTests(file.path, powers.spoiledText(file)),
    );
    if (without.status === 'GREEN' || (endsTests && !hasFired(wiredRunOf(without)))) return true;
    // Some commands fail on a file with no tests, which shows just as well that they use it.
    const emptied = ({ path, text }: TestFile) => withoutTests(path, text);
    if (replaces && (await runRewritten(tools, subject, group, emptied)).status !== 'GREEN') return true;
  }
  return false;
}

/** Whether a runner went on to count a failure, as when its test starts the code as a program. */
const isOutlived = ({ status, tally }: TrialResult): boolean =>
  status === 'RED' && tally !== null && !['exit', ...PROCESS_FOR_EACH_TEST].includes(tally.format);
