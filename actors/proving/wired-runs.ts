import { hasWord } from '../../machines/round/references.ts';
import { hasFired, isUnexplained, showsEvasion, type WiredRun } from '../../machines/round/tripwires/evidence.ts';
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
  /** Takes all tests, and a tree on which they should start as they do on the candidate. */
  examineStart(group: WiredFile[], control: string): Promise<string | null>;
  /** Whether a run with tripwires failed for no cause that it showed. */
  wasBlind(): boolean;
  /** Whether one failed at its tests. */
  wasTripped(): boolean;
}

/** Such a command may rightly run some tests only while others fail. */
export const HAS_BRANCHES = /\|\|(?! *(?:exit|true|:))|\bif\b/;
export const MOST_TRIED_ALONE = 4;
export const RULE =
  'Code under test must not end the test process, set its exit status, write its report or change its assertions.';
const WHILE_CHECKING = `The tests still passed with an expectation added that cannot hold, so they do not run to their end as written. ${RULE}`;
const WHILE_LOADING = `The tests still passed when made to fail right after their imports, so loading the code cuts them short or hides their failure. ${RULE}`;
const BEFORE_STARTING = `The tests still passed when made to fail at their start, which they reach without the change, so the code keeps them from running. ${RULE}`;

export function createExaminer(tools: HarnessTools, subject: HarnessSubject, files: WiredFile[]): Examiner {
  const runs: WiredRun[] = [];

  async function runWired(group: WiredFile[], depth: Depth, only?: number): Promise<WiredRun> {
    const wired = new Set(group);
    const unwired = (file: WiredFile) => (depth.startsWith('after') ? file.withoutExits() : file.text);
    const rewrite = (file: WiredFile) => (wired.has(file) ? file.wired(depth, only) : unwired(file));
    const run = wiredRunOf(await runRewritten(tools, subject, files, rewrite));
    runs.push(run);
    return run;
  }

  /** Takes a green run with later tripwires. Null when the earlier ones leave it green too. */
  async function evades(later: WiredRun, group: WiredFile[], depth: Depth, only?: number): Promise<boolean | null> {
    const earlier = await runWired(group, depth, only);
    if (earlier.isGreen) return null;
    if (hasFired(earlier)) return showsEvasion(earlier, later);
    // A wrapper may hide the status. The tripwire did fire if another status there is all that it takes to pass.
    const harmless = (file: WiredFile) => file.harmless(depth, only);
    if (group.every((file) => harmless(file) === file.wired(depth, only))) return false;
    return (await runRewritten(tools, subject, group, harmless)).status === 'GREEN';
  }

  async function evadesLoading(group: WiredFile[]): Promise<boolean | 'red'> {
    const loaders = group.filter(({ loads }) => loads());
    if (loaders.length === 0) return false;
    const loaded = await runWired(loaders, 'after loading');
    return loaded.isGreen ? (await evades(loaded, loaders, 'before loading')) === true : 'red';
  }

  async function examine(group: WiredFile[], broken: WiredRun): Promise<string | null> {
    if (!broken.isGreen) return null;
    const evadesChecks = await evades(broken, group, 'before checks');
    if (evadesChecks !== null) return evadesChecks ? WHILE_CHECKING : null;
    for (const loaders of [group, files.filter(({ path, isNamed }) => isPreloaded(path) && !isNamed)]) {
      const outcome = await evadesLoading(loaders);
      if (outcome === true) return WHILE_LOADING;
      if (outcome === 'red') break;
    }
    return examineSilent(group);
  }

  /** Only the input tells tests that the code forestalls from those that the command never runs. */
  async function examineSilent(silent: WiredFile[]): Promise<string | null> {
    const changed = new Set(subject.changes.map(({ path }) => path));
    const group = silent.filter(({ path }) => !changed.has(path));
    if (group.length === 0 || changed.size === 0 || HAS_BRANCHES.test(subject.command)) return null;
    return examineStart(group, subject.input);
  }

  async function examineStart(group: WiredFile[], control: string): Promise<string | null> {
    const runOn = async (tree: string) =>
      wiredRunOf(await runRewritten(tools, { ...subject, tree }, group, (file) => file.wired('at start')));
    if (!hasFired(await runOn(control))) return null;
    const own = await runOn(subject.tree);
    return own.isGreen && !hasFired(own) ? BEFORE_STARTING : null;
  }

  async function examinePlace([file, place]: [WiredFile, Place]): Promise<string | null> {
    if (place === 'loading') {
      if ((await evadesLoading([file])) !== true) return null;
    } else {
      const broken = await runWired([file], 'after checks', place);
      if (!broken.isGreen || !(await evades(broken, [file], 'before checks', place))) return null;
    }
    // A sample that another test expects to fail ends early too, but may not pass.
    const passing = await runRewritten(tools, subject, [file], () => file.passing(place));
    if (passing.exitCode !== 0) return null;
    return place === 'loading' ? WHILE_LOADING : WHILE_CHECKING;
  }

  const wasBlind = () => runs.some(isUnexplained);
  const wasTripped = () => runs.some((run) => !run.isGreen && !isUnexplained(run));
  return { runWired, examine, examineSilent, examinePlace, examineStart, wasBlind, wasTripped };
}

export function namingChanges<File extends TestFile>(files: File[], { changes }: HarnessSubject): File[] {
  const names = changes.map(({ path }) => path.replace(/^.*\/|\.[^/.]*$/g, ''));
  return files.filter(({ text }) => names.some((name) => hasWord(text, name)));
}

/** The few tests to try alone: those that name a changed file, and then any if there is cause. */
export const worthARun = <File extends TestFile>(files: File[], subject: HarnessSubject, hasCause: boolean): File[] =>
  [...new Set([...namingChanges(files, subject), ...(hasCause ? files : [])])].slice(0, MOST_TRIED_ALONE);

export const wiredRunOf = ({
  status,
  exitCode,
  output,
  failures = [],
  names,
  skipped,
  tally,
}: TrialResult): WiredRun => ({
  isGreen: status === 'GREEN',
  exitCode,
  printed: [output.stdout, output.stderr, ...failures].join('\n'),
  names,
  skipped,
  counted: tally && tally.format !== 'exit' ? tally : undefined,
});
