import { type HeldTests, hasUnnamedFailures, isNamed } from '../../machines/round/held-tests.ts';
import type { TrialResult } from '../ports/worker.ts';
import { namedPaths } from '../text/named-paths.ts';
import { oneLine } from '../text/plain-text.ts';

/** What a suite does and does not hold. */
export interface SuiteWords {
  /** Before the first call. */
  note: string;
  /** With the result. */
  proof: string;
}

const LONGEST_QUOTE = 300;
const PREFERRED = 'A candidate that turns it green is preferred.';

const lastLines = ({ output }: TrialResult): string =>
  oneLine(
    (output.stderr.trim() || output.stdout.trim()).split('\n').slice(-3).join('\n').slice(-LONGEST_QUOTE),
    LONGEST_QUOTE,
  );

/** Nothing for a green run. */
export function stillFailing(run: TrialResult): string {
  if (run.status === 'GREEN') return '';
  const failed = run.names?.failed ?? [];
  if (failed.length > 0) return `${namedPaths(failed)}${hasUnnamedFailures(run) ? ', and others with no name' : ''}.`;
  const last = lastLines(run);
  return last ? `${run.reason} Its output ends: ${last}` : run.reason;
}

export const suiteWords = {
  same: (suite: string): SuiteWords => ({
    note: 'The command is the whole suite, so all of its tests are held.',
    proof: `The command is the whole suite (${suite}).`,
  }),

  whole: (suite: string): SuiteWords => ({
    note: `The suite (${suite}) is green at the base, and has to stay green.`,
    proof: `The suite (${suite}) was green at the base, and is held green.`,
  }),

  cleared: (suite: string): SuiteWords => ({
    note: `The suite (${suite}) is green at the base but for the failing test, so it has to turn green.`,
    proof: `The suite (${suite}) is held green.`,
  }),

  nothing(suite: string, run: TrialResult): SuiteWords {
    const last = lastLines(run);
    const cause =
      run.status === 'TIMEOUT'
        ? 'did not end in time at the base (--timeout, or "fitnessTimeout")'
        : 'shows no test that passes every time at the base';
    const lines = [
      `The suite (${suite}) ${cause}, so no other test is held.`,
      run.status !== 'TIMEOUT' && (last ? `Its output ends: ${last}\n` : ''),
      run.status !== 'TIMEOUT' && run.exitCode !== 127 && PREFERRED,
      'To hold other tests, give a --suite or a --gate that runs here.',
    ];
    return {
      note: lines.filter(Boolean).join(' ').replace('\n ', '\n'),
      proof: `The suite (${suite}) ${cause.replace(/ \(.*/, '')}, so any other test may be broken.`,
    };
  },

  some(suite: string, tested: HeldTests, runs: TrialResult[]): SuiteWords {
    const { passing, blocked, failing, uncompiled = [], barsUnnamed } = tested;
    const count = passing.length + blocked.length || tested.count;
    const tests = count === 1 ? '1 test' : `${count} tests`;
    if (!isNamed(tested)) {
      const limit = 'It names no tests, so one that is mended can hide one that is broken.';
      return {
        note: `Held: at least ${tests} of the suite (${suite}) must pass. ${limit} ${PREFERRED}`,
        proof: `The suite (${suite}) is held to at least ${tests} passing. ${limit}`,
      };
    }
    const flaky = failing.filter((name) => runs.some(({ names }) => names?.passed.includes(name)));
    const red = failing.filter((name) => !flaky.includes(name));
    const isCut = runs.some((run) => run.status !== 'GREEN' && hasUnnamedFailures(run));
    const unreached = isCut
      ? 'other tests that do not load or compile there'
      : red.length > 0 && 'anything that those failures keep from running';
    const notHeld = [
      red.length > 0 && `what fails there (${namedPaths(red)})`,
      flaky.length > 0 && `what is flaky there (${namedPaths(flaky)})`,
      uncompiled.length > 0 && `what does not compile there (${namedPaths(uncompiled)})`,
      !barsUnnamed && unreached,
    ].filter(Boolean);
    const held = `the ${tests} that ${count === 1 ? 'passes' : 'pass'} at the base${blocked.length > 0 ? ', once the failing test is out of the way' : ''}`;
    return {
      note: `Held by the suite (${suite}): ${held}.${notHeld.length > 0 ? ` Not held by it: ${notHeld.join('; ')}.` : ''}`,
      proof: `The suite (${suite}) holds the tests that passed at the base${notHeld.length > 0 ? ', and none that failed or did not run there' : ''}.`,
    };
  },
};
