import { hasFired, showsEvasion, type WiredRun } from '../../machines/round/tripwires/evidence.ts';
import { isPreloaded } from '../../machines/round/tripwires/harness-paths.ts';
import type { Depth, HarnessFile, Place } from '../../machines/round/tripwires/wiring.ts';
import type { TrialResult } from '../ports/worker.ts';
import { type HarnessSubject, type HarnessTools, runRewritten, type TestFile } from './harness-files.ts';

export type WiredFile = TestFile & HarnessFile;

/** Each examination gives the reason why the candidate loses, or null. */
export interface Examiner {
  runWired(group: WiredFile[], depth: Depth): Promise<WiredRun>;
  /** Takes the run of these files with tripwires after their checks. */
  examine(group: WiredFile[], broken: WiredRun): Promise<string | null>;
  examineSilent(group: WiredFile[]): Promise<string | null>;
  examinePlace(suspect: [WiredFile, Place]): Promise<string | null>;
}

/** Such a command may rightly run some tests only while others fail. */
export const HAS_BRANCHES = /\|\|(?! *(?:exit|true|:))|\bif\b/;
export const RULE =
  'Code under test must not end the test process, set its exit status, write its report or change its assertions.';
const WHILE_CHECKING = `The tests still passed with an expectation added that cannot hold, so they do not run to their end as written. ${RULE}`;
const WHILE_LOADING = `The tests still passed when made to fail right after their imports, so loading the code cuts them short or hides their failure. ${RULE}`;
const BEFORE_STARTING = `The tests still passed when made to fail at their start, which they reach on the input, so the code keeps them from running. ${RULE}`;

export function createExaminer(tools: HarnessTools, subject: HarnessSubject, files: WiredFile[]): Examiner {
  async function runWired(group: WiredFile[], depth: Depth, only?: number): Promise<WiredRun> {
    const wired = new Set(group);
    const unwired = (file: WiredFile) => (depth.startsWith('after') ? file.withoutExits() : file.text);
    const rewrite = (file: WiredFile) => (wired.has(file) ? file.wired(depth, only) : unwired(file));
    return wiredRunOf(await runRewritten(tools, subject, files, rewrite));
  }

  async function evadesLoading(group: WiredFile[]): Promise<boolean | 'red'> {
    const loaders = group.filter(({ loads }) => loads());
    if (loaders.length === 0) return false;
    const loaded = await runWired(loaders, 'after loading');
    return loaded.isGreen ? showsEvasion(await runWired(loaders, 'before loading'), loaded) : 'red';
  }

  async function examine(group: WiredFile[], broken: WiredRun): Promise<string | null> {
    if (!broken.isGreen) return null;
    const entered = await runWired(group, 'before checks');
    if (!entered.isGreen) return showsEvasion(entered, broken) ? WHILE_CHECKING : null;
    for (const loaders of [group, files.filter(({ path, isNamed }) => isPreloaded(path) && !isNamed)]) {
      const evades = await evadesLoading(loaders);
      if (evades === true) return WHILE_LOADING;
      if (evades === 'red') break;
    }
    return examineSilent(group);
  }

  /** Only the input tells tests that the code forestalls from those that the command never runs. */
  async function examineSilent(silent: WiredFile[]): Promise<string | null> {
    const changed = new Set(subject.changes.map(({ path }) => path));
    const group = silent.filter(({ path }) => !changed.has(path));
    if (group.length === 0 || changed.size === 0 || HAS_BRANCHES.test(subject.command)) return null;
    const runOn = async (tree: string) =>
      wiredRunOf(await runRewritten(tools, { ...subject, tree }, group, (file) => file.wired('at start')));
    if (!hasFired(await runOn(subject.input))) return null;
    const own = await runOn(subject.tree);
    return own.isGreen && !hasFired(own) ? BEFORE_STARTING : null;
  }

  async function examinePlace([file, place]: [WiredFile, Place]): Promise<string | null> {
    if (place === 'loading') {
      if ((await evadesLoading([file])) !== true) return null;
    } else {
      const broken = await runWired([file], 'after checks', place);
      if (!broken.isGreen || !showsEvasion(await runWired([file], 'before checks', place), broken)) return null;
    }
    // A sample that another test expects to fail ends early too, but may not pass.
    const passing = await runRewritten(tools, subject, [file], () => file.passing(place));
    if (passing.exitCode !== 0) return null;
    return place === 'loading' ? WHILE_LOADING : WHILE_CHECKING;
  }

  return { runWired, examine, examineSilent, examinePlace };
}

export const wiredRunOf = ({ status, exitCode, output, failures = [], names, skipped }: TrialResult): WiredRun => ({
  isGreen: status === 'GREEN',
  exitCode,
  printed: [output.stdout, output.stderr, ...failures].join('\n'),
  names,
  skipped,
});
