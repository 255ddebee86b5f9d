import { lastWordsOf } from '../words.ts';
import type { Verdict } from './tally.ts';

/** What a tree needs once it has been both red and green under one command. */
export const GREENS_IN_A_ROW = 5;
/** Red runs that a gate which is flaky by itself is forgiven. */
export const MOST_REDS = 8;
const KEPT_FAILURES = 200;
const NAMED_TESTS = 5;

/** Every run of one command on one tree, in order. */
export interface Outcomes {
  runs: { key: string; isGreen: boolean; passed?: number; skipped?: number; failed: string[]; sign?: string }[];
  /** The tests that all runs named, which leaves out a name with a time or a random number in it. */
  names?: string[];
}

/** A run is green here if its tests passed, whatever total a phase demands. Adding it twice changes nothing. */
export function withRun(
  outcomes: Outcomes,
  key: string,
  run: Verdict & { exitCode: number | null; output?: { stdout: string; stderr: string } },
): Outcomes {
  if (outcomes.runs.some((known) => known.key === key)) return outcomes;
  const { exitCode, tally, names, skipped, failures = [] } = run;
  // Plain TAP names only its passes, since a failed assertion may be worded differently.
  const failed = names?.failed.length
    ? names.failed
    : failures.map((text) => text.replace(/^not ok[\d -]*|\n.*/gs, ''));
  const isGreen = exitCode === 0 && tally !== null && tally.passed === tally.total;
  // With no names, this is all that tells one failure from another.
  const sign = isGreen || !run.output ? undefined : `${exitCode} ${lastWordsOf(run.output)}`;
  const named = names && new Set([...names.passed, ...names.failed]);
  return {
    runs: [
      ...outcomes.runs,
      { key, isGreen, passed: tally?.passed, skipped, failed: failed.slice(0, KEPT_FAILURES), sign },
    ],
    names: named ? (outcomes.names ?? [...named]).filter((name) => named.has(name)) : outcomes.names,
  };
}

export const isMixed = ({ runs }: Outcomes): boolean => new Set(runs.map(({ isGreen }) => isGreen)).size > 1;

export const greenStreak = ({ runs }: Outcomes): number =>
  runs.length - 1 - runs.findLastIndex(({ isGreen }) => !isGreen);

export const isSteady = (outcomes: Outcomes, greens: number): boolean =>
  greenStreak(outcomes) >= Math.max(greens, isMixed(outcomes) ? GREENS_IN_A_ROW : 0);

/** A tree that fails more often than this has a fault of its own, whatever the gate does. */
export function isRarelyRed(reds: number, greens: number): boolean {
  return reds <= 3 + greens / 4;
}

/** Whether bad luck could be all that is behind its red runs. Only a gate has a `control`, and its first try is two runs. */
export function deservesAnotherTry(own: Outcomes, control?: Outcomes): boolean {
  const reds = own.runs.filter(({ isGreen }) => !isGreen).length;
  if (greenStreak(own) >= GREENS_IN_A_ROW) return true;
  if (!control) return reds <= 1;
  return reds <= 3 || (reds < MOST_REDS && explainsLastRun(control, own));
}

/** Whether a tree that passes now and then has also failed as the last of these runs did: in the same tests, or with the same last words. */
export function explainsLastRun(control: Outcomes, { runs }: Outcomes): boolean {
  const reds = control.runs.filter(({ isGreen }) => !isGreen);
  const { failed = [], sign } = runs.findLast(({ isGreen }) => !isGreen) ?? {};
  const isAlike =
    failed.length === 0
      ? reds.some((red) => red.failed.length === 0 && red.sign === sign)
      : failed.every((name) => reds.some((red) => red.failed.includes(name)));
  return isMixed(control) && isAlike;
}

/** How the runs disagree, if they do. Red runs can too, in which tests fail. */
export function describeFlakiness(outcomes: Outcomes, mayName: boolean): string | undefined {
  const { runs, names = [] } = outcomes;
  const differs = isMixed(outcomes) || new Set(runs.flatMap(({ passed }) => passed ?? [])).size > 1;
  const failedIn = (name: string): number => runs.filter(({ failed }) => failed.includes(name)).length;
  const tests = [...new Set(runs.flatMap(({ failed }) => failed))].filter(
    (name) => failedIn(name) < runs.length && (differs || names.includes(name)),
  );
  if (!differs && tests.length === 0) return undefined;
  const greens = runs.filter(({ isGreen }) => isGreen).length;
  const summary = isMixed(outcomes)
    ? `${greens} of ${runs.length} runs on the same files were green.`
    : `${runs.length} runs on the same files had different results.`;
  if (!mayName || tests.length === 0) return summary;
  const named = tests.slice(0, NAMED_TESTS).map((name) => name.slice(0, 150));
  return `${summary} These tests both passed and failed: ${named.join('; ')}${tests.length > NAMED_TESTS ? '; and more' : ''}.`;
}
