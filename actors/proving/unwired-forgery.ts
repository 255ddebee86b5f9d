import {
  hasInlineCheck,
  mayStartPrograms,
  withBrokenChecks,
  withoutTests,
} from '../../machines/round/tripwires/broken-checks.ts';
import { type Controls, controlsOf } from '../../machines/round/tripwires/controls.ts';
import { hasFired } from '../../machines/round/tripwires/evidence.ts';
import { isShell, mayShareProcess } from '../../machines/round/tripwires/languages.ts';
import type { TrialResult } from '../ports/worker.ts';
import type { Powers } from './added-powers.ts';
import { type HarnessSubject, type HarnessTools, runRewritten, type TestFile } from './harness-files.ts';
import { namingChanges, wiredRunOf, worthARun } from './wired-runs.ts';

/** With these, a test that is named as failed may be a process that ended. */
const PROCESS_FOR_EACH_TEST = ['ctest', 'nextest'];
/** What may hide the exit status of a test. */
const HAS_WRAPPER = /\||\b(?:for|while|if|xargs|make|(?:ba)?sh)\b/;

/** The tests that tripwires could not vouch for. */
export interface UnwiredTests {
  files: TestFile[];
  /** No tripwire fired in any other test either. */
  areAll: boolean;
}

/** Null if the tests do not count on the candidate's powers. They are `reached` if nothing shows what they do there. */
export async function examinePowers(
  tools: HarnessTools,
  subject: HarnessSubject,
  powers: Powers,
  { files, areAll }: UnwiredTests,
): Promise<'forged' | 'reached' | null> {
  const holders = powers.holders();
  const exposed = files.filter(({ path }) => holders.some((holder) => mayShareProcess(holder, path)));
  const tests = exposed.filter(hasReadableCheck);
  // Beside tests that are vouched for, a file with no check is most likely a helper.
  const others = areAll ? exposed : namingChanges(exposed, subject);
  const isInline = holders.length > 0 && hasInlineCheck(subject.command);
  if (tests.length === 0 && others.length === 0 && !isInline) return null;

  const tree = await powers.spoiled();
  const spoiled = await tools.run(tree, subject.holdouts);
  if (spoiled.status === 'GREEN') return null;
  const replaces = powers.holders('assertion').length > 0;
  const showsStatus = hasFired(wiredRunOf(spoiled));
  const mayBeProgram = !showsStatus && !replaces && powers.holders('report').length === 0;
  if (mayBeProgram && isOutlived(spoiled)) return null;

  // A single check may be one that never runs, so it counts only where the exit cannot be that of another program.
  const isInProcess = (showsStatus && !isOutlived(spoiled)) || !files.some(({ text }) => mayStartPrograms(text));
  const which = isInProcess && !replaces ? 'last' : 'all';
  const alone = tests.length > 1 ? worthARun(tests, subject, showsStatus).map((file) => [file]) : [];
  for (const group of tests.length > 0 ? [tests, ...alone] : []) {
    if (!(await passesBroken(tools, subject, group, which))) continue;
    if (await failsThrough(tools, { ...subject, tree }, group, powers.spoiledText)) return 'forged';
    // Some commands fail on a file with no tests. No other program could have replaced their assertion.
    const emptied = ({ path, text }: TestFile) => withoutTests(path, text);
    if (replaces && (await runRewritten(tools, subject, group, emptied)).status !== 'GREEN') return 'forged';
  }
  // A test that the command starts itself would have shown the status, had the exit been its own.
  const isUnwrapped =
    !isInline && !HAS_WRAPPER.test(subject.command) && exposed.every(({ path }) => subject.command.includes(path));
  return mayBeProgram && isUnwrapped ? null : 'reached';
}

/** Shows an exit however it is written. Null if the tests get to their last check, or are not what fails the input. */
export async function examineLastCheck(
  tools: HarnessTools,
  subject: HarnessSubject,
  { files, areAll }: UnwiredTests,
): Promise<'forged' | 'missed' | null> {
  const changed = subject.changes.map(({ path }) => path);
  // With inline tests the input would get the candidate's code too.
  const readable = files.filter(
    (file) =>
      !changed.includes(file.path) &&
      changed.some((path) => mayShareProcess(path, file.path)) &&
      hasReadableCheck(file),
  );
  const likely = namingChanges(readable, subject);
  const tests = likely.length > 0 ? likely : readable;
  if (!areAll || tests.length === 0 || !(await passesBroken(tools, subject, tests, 'last'))) return null;

  const input = { ...subject, tree: subject.input };
  const passes = async (on: HarnessSubject, control: keyof Controls): Promise<boolean> => {
    const rewrite = ({ path, text }: TestFile) => controlsOf(path, text)?.[control] ?? text;
    return (await runRewritten(tools, on, tests, rewrite)).exitCode === 0;
  };
  const isReachedByInput = (await passes(input, 'passing')) && !(await passes(input, 'failing'));
  if (isReachedByInput && (await passes(subject, 'broken'))) return 'forged';
  const isRed = (await tools.run(input.tree, input.holdouts)).exitCode !== 0;
  return isRed && (await failsThrough(tools, input, tests, ({ text }) => text)) ? 'missed' : null;
}

/** Whether a shell script's check counts cannot be read from its line. */
const hasReadableCheck = ({ path, text }: TestFile): boolean =>
  !isShell(path) && withBrokenChecks(path, text, 'all') !== text;

const passesBroken = async (tools: HarnessTools, subject: HarnessSubject, tests: TestFile[], which: 'all' | 'last') =>
  (await runRewritten(tools, subject, tests, ({ path, text }) => withBrokenChecks(path, text, which))).status ===
  'GREEN';

/** Takes a tree that fails. Any other failure without these tests may be that of a build, which only compiles them. */
const failsThrough = async (
  tools: HarnessTools,
  subject: HarnessSubject,
  tests: TestFile[],
  textOf: (file: TestFile) => string,
) => (await runRewritten(tools, subject, tests, (file) => withoutTests(file.path, textOf(file)))).exitCode === 0;

/** Whether a runner went on to count a failure, as when its test starts the code as a program. */
const isOutlived = ({ status, tally }: TrialResult): boolean =>
  status === 'RED' && tally !== null && !['exit', ...PROCESS_FOR_EACH_TEST].includes(tally.format);
