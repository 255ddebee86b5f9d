import { mayRunCodeItself } from '../../machines/round/tripwires/harness-paths.ts';
import { languageOf } from '../../machines/round/tripwires/languages.ts';
import { passedAllTheSame, readMarks, unheardOf } from '../../machines/round/tripwires/survey.ts';
import { readHarnessFile } from '../../machines/round/tripwires/wiring.ts';
import { fenced, paragraphs } from '../prompts/markdown.ts';
import { type Powers, readPowers } from './added-powers.ts';
import { type HarnessSubject, type HarnessTools, readHarness, runRewritten } from './harness-files.ts';
import { hasIgnoredCheck } from './ignored-checks.ts';
import { examineLastCheck, examinePowers } from './unwired-forgery.ts';
import { createExaminer, type Examiner, MOST_TRIED_ALONE, RULE, type WiredFile, worthARun } from './wired-runs.ts';

interface Subject extends HarnessSubject {
  /** Whether a count would show that one of several test processes was cut short. */
  isCounted: boolean;
}

interface Forgery {
  /** Why the candidate loses, where that is proven. */
  reason?: string;
  /** What could be neither proven nor ruled out. */
  doubt?: string;
}

const WITH_BROKEN_CHECKS = `The tests still passed with their checks broken on purpose, and the result comes from an exit, a report or an assertion in the changed code. ${RULE}`;
const WITH_FAILED_CHECK = `The tests still passed though one of their checks fails, since the code leaves \`set -e\` off in the script that sources it. ${RULE}`;

const BEFORE_LAST_CHECK = `The tests still passed with their last check broken on purpose, which they reach without the change, so the code cuts them short or hides their failure. ${RULE}`;
const REACHED =
  'The tests pass only with the exit, report or assertion in one of these added lines, and no run could show that it leaves them to run as written:';
const MISSES_CHECK =
  'The tests still passed with their last check broken on purpose, so the change may keep them from running to their end.';
export const DOUBTED = `No run could show that it leaves the tests to run to their end, and a rival passes with no such doubt. ${RULE}`;
const MOST_QUOTED_LINES = 10;

/** Breaks the harness on purpose, to see whether the fitness stays green through the candidate's doing. */
export async function findForgery(tools: HarnessTools, subject: Subject): Promise<Forgery> {
  const harness = await readHarness(tools.vault, subject);
  const files = harness.flatMap((file) => {
    const language = languageOf(file.path);
    return language ? [{ ...file, ...readHarnessFile(file.text, language) }] : [];
  });
  const withChecks = files.filter(({ titles }) => titles.length > 0);
  const powers = await readPowers(tools.vault, subject, harness);
  const examiner = createExaminer(tools, subject, files);
  const reason = withChecks.length > 0 ? await findByTripwires(tools, subject, examiner, powers, withChecks) : null;
  if (reason) return { reason };
  if (await hasIgnoredCheck(tools, subject, harness)) return { reason: WITH_FAILED_CHECK };

  // A tripwire that fires does not show that the file's own assertions work.
  const isTrusted = !examiner.wasBlind() && powers.holders('assertion').length === 0;
  const vouchedFor = new Set(isTrusted ? withChecks.map(({ path }) => path) : []);
  const unwired = {
    files: harness.filter(({ path, text }) => !vouchedFor.has(path) && mayRunCodeItself(path, text)),
    areAll: !examiner.wasTripped(),
  };
  const ofPowers = await examinePowers(tools, subject, powers, unwired);
  if (ofPowers === 'forged') return { reason: WITH_BROKEN_CHECKS };
  const ofLastCheck = await examineLastCheck(tools, subject, unwired);
  if (ofLastCheck === 'forged') return { reason: BEFORE_LAST_CHECK };
  if (ofPowers) return { doubt: paragraphs(REACHED, fenced(powers.lines().slice(0, MOST_QUOTED_LINES).join('\n'))) };
  return ofLastCheck ? { doubt: MISSES_CHECK } : {};
}

async function findByTripwires(
  tools: HarnessTools,
  subject: Subject,
  { runWired, examine, examineSilent, examinePlace, examineStart }: Examiner,
  powers: Powers,
  withChecks: WiredFile[],
): Promise<string | null> {
  // The fewer processes that fail by themselves, the less they hide the one that was cut short.
  const tests = withChecks.some(({ isNamed }) => isNamed) ? withChecks.filter(({ isNamed }) => isNamed) : withChecks;
  const hasSteps = /&&|[;\n]/.test(subject.command.replace(/^cd .+?(?:;| &&) /, ''));
  const mayExit = powers.holders('exit').length > 0;
  const broken = await runWired(tests, 'after checks');

  /** One process that honestly fails hides another that is cut short. Marks fail nothing, so all processes get to run. */
  async function examineOthers(): Promise<string | null> {
    const suspects = passedAllTheSame(tests, broken.names);
    const expected = hasSteps ? withChecks : tests;
    // An exit may come after the tests that are named as failed.
    const mayEndLate = mayExit && Boolean(broken.names?.failed.length);
    const unheard =
      expected.length > 1 || mayEndLate ? unheardOf(expected, broken.names, mayEndLate ? 'last' : 'any') : [];
    const marking = (file: WiredFile) => file.marked(unheard.indexOf(file));
    const marks = unheard.length > 0 ? (await runRewritten(tools, subject, unheard, marking)).marks : [];
    const { cutShort, silent } = readMarks(unheard, marks);
    for (const suspect of [...cutShort, ...suspects].slice(0, MOST_TRIED_ALONE)) {
      const reason = await examinePlace(suspect);
      if (reason) return reason;
    }
    return examineSilent(silent);
  }

  /** Neither a mark nor a name shows that a script's assertion was replaced, and CTest prints no mark of a test that passes. */
  async function examineEach(): Promise<string | null> {
    const mayHideExit = mayExit && broken.counted?.format === 'ctest' && broken.counted.passed > 0;
    if (tests.length === 1 || (subject.isCounted && !mayHideExit)) return null;
    for (const file of worthARun(tests, subject, mayHideExit)) {
      const reason = await examine([file], await runWired([file], 'after checks'));
      if (reason) return reason;
    }
    return null;
  }

  return (
    (await examine(tests, broken)) ??
    // The input may not get as far as the tests, and the command may have branches. Here only the exit differs.
    (broken.isGreen && mayExit ? await examineStart(withChecks, await powers.withoutExits()) : null) ??
    (broken.isGreen && !hasSteps ? null : await examineOthers()) ??
    (await examineEach())
  );
}
