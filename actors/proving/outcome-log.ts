import { greenStreak, type Outcomes, withRun } from '../../machines/round/outcomes.ts';
import { STATE_FOLDER } from '../../machines/state-folder.ts';
import { type Check, SETUP_FAILED, type TrialResult } from '../ports/worker.ts';
import type { EvidenceFolder } from '../records/evidence.ts';
import { checkName, digest, sha256, shortHash } from '../records/hash.ts';
import { createGreenRuns, type GreenRuns } from './green-runs.ts';

/** How each tree has fared under each command, in whichever squad or step it ran. */
export interface OutcomeLog {
  /** For runs that belong to no one step. */
  folder: string;
  of(tree: string, check: Check): Outcomes;
  /** A run whose `setup` failed is no outcome: the tests never started. */
  add(tree: string, check: Check, key: string, run: TrialResult): Outcomes;
  greenRuns(tree: string, check: Check): GreenRuns;
  /** Remembers that some tree was flaky under a command. */
  markFlaky(check: Check): void;
  wasFlaky(check: Check): boolean;
  flakyCommands(): string[];
  /** Remembers that a command is red on a commit for its message alone. */
  markLinting(check: Check): void;
  lintsMessages(check: Check): boolean;
  /** Takes an earlier phase's reproducer out of every gate. */
  retire(check: Check): void;
  /** So is one whose finding the user has dismissed. */
  isRetired(check: Check): boolean;
}

/**
 * Runs count for one edition of the plan. That a command was flaky, or was retired, outlasts an edit. A green run is
 * reused only in the same `surroundings`, which name the base commit and the sandbox.
 */
export function createOutcomeLog(
  evidence: EvidenceFolder,
  campaignId: string,
  edition = campaignId,
  isDismissed: (check: Check) => boolean = () => false,
  surroundings = '',
): OutcomeLog {
  const folder = STATE_FOLDER.outcomes.key(campaignId);
  const runs = STATE_FOLDER.outcomes.key(edition);
  const nameOf = (tree: string, check: Check): string => `${shortHash(tree)}-${checkName(check)}`;
  const keyOf = (tree: string, check: Check): string => `${runs}/${nameOf(tree, check)}.json`;
  const [greenRuns, greens] = [createGreenRuns(evidence), `${runs}/green-${shortHash(sha256(surroundings))}`];
  const markOf = (check: Check): string => `${folder}/flaky/${checkName(check)}`;
  const lintMarkOf = ({ command }: Check): string => `${folder}/linting/${shortHash(sha256(command))}`;
  const of: OutcomeLog['of'] = (tree, check) => JSON.parse(evidence.read(keyOf(tree, check)) || '{"runs":[]}');
  return {
    folder: runs,
    of,
    add(tree, check, key, run) {
      const known = of(tree, check);
      const outcomes = run.reason === SETUP_FAILED ? known : withRun(known, key, run);
      // A power cut must not lose a red run and leave the green one that it overrules.
      const write = greenStreak(outcomes) > 0 ? evidence.write : evidence.writeDurably;
      if (outcomes !== known) write(keyOf(tree, check), JSON.stringify(outcomes));
      return outcomes;
    },
    // A run of a suite that may be red is green only for the tests that it held.
    greenRuns: (tree, check) =>
      greenRuns(`${greens}/${nameOf(tree, check)}${check.held ? `-${shortHash(digest(check.held))}` : ''}`, check),
    markFlaky: (check) => evidence.write(markOf(check), check.command),
    wasFlaky: (check) => evidence.size(markOf(check)) !== undefined,
    markLinting: (check) => evidence.writeDurably(lintMarkOf(check), check.command),
    lintsMessages: (check) => evidence.size(lintMarkOf(check)) !== undefined,
    retire: (check) => evidence.writeDurably(`${folder}/retired/${checkName(check)}`, check.command),
    isRetired: (check) => isDismissed(check) || evidence.size(`${folder}/retired/${checkName(check)}`) !== undefined,
    flakyCommands: () =>
      evidence.list(`${folder}/flaky`).flatMap((name) => evidence.read(`${folder}/flaky/${name}`) ?? []),
  };
}
