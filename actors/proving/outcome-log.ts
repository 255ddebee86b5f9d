import { type Outcomes, withRun } from '../../machines/round/outcomes.ts';
import { STATE_FOLDER } from '../../machines/state-folder.ts';
import { type Check, SETUP_FAILED, type TrialResult } from '../ports/worker.ts';
import type { EvidenceFolder } from '../records/evidence.ts';
import { checkName, sha256, shortHash } from '../records/hash.ts';

/** How each tree has fared under each command, in whichever squad or step it ran. */
export interface OutcomeLog {
  /** For runs that belong to no one step. */
  folder: string;
  of(tree: string, check: Check): Outcomes;
  /** A run whose `setup` failed is no outcome: the tests never started. */
  add(tree: string, check: Check, key: string, run: TrialResult): Outcomes;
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

/** Runs count for one edition of the plan. That a command was flaky, or was retired, outlasts an edit. */
export function createOutcomeLog(
  evidence: EvidenceFolder,
  campaignId: string,
  edition = campaignId,
  isDismissed: (check: Check) => boolean = () => false,
): OutcomeLog {
  const folder = STATE_FOLDER.outcomes.key(campaignId);
  const runs = STATE_FOLDER.outcomes.key(edition);
  const keyOf = (tree: string, check: Check): string => `${runs}/${shortHash(tree)}-${checkName(check)}.json`;
  const markOf = (check: Check): string => `${folder}/flaky/${checkName(check)}`;
  const lintMarkOf = ({ command }: Check): string => `${folder}/linting/${shortHash(sha256(command))}`;
  const of: OutcomeLog['of'] = (tree, check) => JSON.parse(evidence.read(keyOf(tree, check)) || '{"runs":[]}');
  return {
    folder: runs,
    of,
    add(tree, check, key, run) {
      const known = of(tree, check);
      const outcomes = run.reason === SETUP_FAILED ? known : withRun(known, key, run);
      if (outcomes !== known) evidence.write(keyOf(tree, check), JSON.stringify(outcomes));
      return outcomes;
    },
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
