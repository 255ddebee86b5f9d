import { type Outcomes, withRun } from '../../machines/round/outcomes.ts';
import { STATE_FOLDER } from '../../machines/state-folder.ts';
import { type Check, SETUP_FAILED, type TrialResult } from '../ports/worker.ts';
import type { EvidenceFolder } from '../records/evidence.ts';
import { checkName, shortHash } from '../records/hash.ts';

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
  /** Takes an earlier phase's reproducer out of every gate. */
  retire(check: Check): void;
  /** So is one whose finding the user has dismissed. */
  isRetired(check: Check): boolean;
}

export function createOutcomeLog(
  evidence: EvidenceFolder,
  campaignId: string,
  isDismissed: (check: Check) => boolean = () => false,
): OutcomeLog {
  const folder = STATE_FOLDER.outcomes.key(campaignId);
  const keyOf = (tree: string, check: Check): string => `${folder}/${shortHash(tree)}-${checkName(check)}.json`;
  const markOf = (check: Check): string => `${folder}/flaky/${checkName(check)}`;
  const of: OutcomeLog['of'] = (tree, check) => JSON.parse(evidence.read(keyOf(tree, check)) || '{"runs":[]}');
  return {
    folder,
    of,
    add(tree, check, key, run) {
      const known = of(tree, check);
      const outcomes = run.reason === SETUP_FAILED ? known : withRun(known, key, run);
      if (outcomes !== known) evidence.write(keyOf(tree, check), JSON.stringify(outcomes));
      return outcomes;
    },
    markFlaky: (check) => evidence.write(markOf(check), check.command),
    wasFlaky: (check) => evidence.size(markOf(check)) !== undefined,
    retire: (check) => evidence.writeDurably(`${folder}/retired/${checkName(check)}`, check.command),
    isRetired: (check) => isDismissed(check) || evidence.size(`${folder}/retired/${checkName(check)}`) !== undefined,
    flakyCommands: () =>
      evidence.list(`${folder}/flaky`).flatMap((name) => evidence.read(`${folder}/flaky/${name}`) ?? []),
  };
}
