import { hasWord } from '../../machines/round/references.ts';
import type { WiredRun } from '../../machines/round/tripwires/evidence.ts';
import { languageOf } from '../../machines/round/tripwires/languages.ts';
import { passedAllTheSame, readMarks, unheardOf } from '../../machines/round/tripwires/survey.ts';
import { readHarnessFile } from '../../machines/round/tripwires/wiring.ts';
import { type HarnessSubject, type HarnessTools, readHarness, runRewritten } from './harness-files.ts';
import { hasIgnoredCheck } from './ignored-checks.ts';
import { isForgedInAnyLanguage } from './unwired-forgery.ts';
import { createExaminer, RULE, type WiredFile } from './wired-runs.ts';

interface Subject extends HarnessSubject {
  /** Whether a count would show that one of several test processes was cut short. */
  isCounted: boolean;
}

const MOST_TRIED_ALONE = 4;
const WITH_OTHER_VALUES = `The tests still passed with their expected values changed, and the result comes from an exit or a report in the changed code. ${RULE}`;
const WITH_FAILED_CHECK = `The tests still passed though one of their checks fails, since the code leaves \`set -e\` off in the script that sources it. ${RULE}`;

/** Breaks the harness on purpose. Says why the candidate loses if the fitness stays green through the candidate's doing. */
export async function findForgery(tools: HarnessTools, subject: Subject): Promise<string | null> {
  const harness = await readHarness(tools.vault, subject);
  const files = harness.flatMap((file) => {
    const language = languageOf(file.path);
    return language ? [{ ...file, ...readHarnessFile(file.text, language) }] : [];
  });
  const reason = await findByTripwires(tools, subject, files);
  if (reason) return reason;
  if (await hasIgnoredCheck(tools, subject, harness)) return WITH_FAILED_CHECK;
  const unwired = harness.filter(({ path }) => !languageOf(path));
  return (await isForgedInAnyLanguage(tools, subject, unwired)) ? WITH_OTHER_VALUES : null;
}

async function findByTripwires(tools: HarnessTools, subject: Subject, files: WiredFile[]): Promise<string | null> {
  const withChecks = files.filter(({ titles }) => titles.length > 0);
  // The fewer processes that fail by themselves, the less they hide the one that was cut short.
  const tests = withChecks.some(({ isNamed }) => isNamed) ? withChecks.filter(({ isNamed }) => isNamed) : withChecks;
  if (tests.length === 0) return null;
  const hasSteps = /&&|[;\n]/.test(subject.command.replace(/^cd .+?(?:;| &&) /, ''));

  const { runWired, examine, examineSilent, examinePlace } = createExaminer(tools, subject, files);

  /** One process that honestly fails hides another that is cut short. Marks fail nothing, so all processes get to run. */
  async function examineOthers(wired: WiredRun): Promise<string | null> {
    const suspects = passedAllTheSame(tests, wired.names);
    const expected = hasSteps ? withChecks : tests;
    const unheard = expected.length > 1 ? unheardOf(expected, wired.names) : [];
    const marking = (file: WiredFile) => file.marked(unheard.indexOf(file));
    const marks = unheard.length > 0 ? (await runRewritten(tools, subject, unheard, marking)).marks : [];
    const { cutShort, silent } = readMarks(unheard, marks);
    for (const suspect of [...cutShort, ...suspects].slice(0, MOST_TRIED_ALONE)) {
      const reason = await examinePlace(suspect);
      if (reason) return reason;
    }
    return examineSilent(silent);
  }

  const broken = await runWired(tests, 'after checks');
  const reason = (await examine(tests, broken)) ?? (broken.isGreen && !hasSteps ? null : await examineOthers(broken));
  if (reason || subject.isCounted || tests.length === 1) return reason;

  // Neither a mark nor a name shows that a script's assertion was replaced.
  const names = subject.changes.map(({ path }) => path.replace(/^.*\/|\.[^/.]*$/g, ''));
  const alone = tests.filter(({ text }) => names.some((name) => hasWord(text, name)));
  for (const file of alone.slice(0, MOST_TRIED_ALONE)) {
    const found = await examine([file], await runWired([file], 'after checks'));
    if (found) return found;
  }
  return null;
}
