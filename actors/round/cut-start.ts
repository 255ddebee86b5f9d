import type { CodeTask } from '../../machines/proving/task.ts';
import { type EvidenceFolder, readRanking } from '../records/evidence.ts';

export const CUT_START = `## The work in your folder was cut short

A round timeout stopped its author, so it may be half done even where the tests pass. Check it against the whole objective, and finish it. If nothing is missing, answer without changing it.`;

/** Whether a round starts from work that no unit has handed in. */
export function isStartCut(evidence: EvidenceFolder, { start, failure }: Pick<CodeTask, 'start' | 'failure'>): boolean {
  if (!start || !failure || !('round' in failure)) return false;
  return readRanking(evidence, failure.round).find(({ candidate }) => candidate === start)?.wasCut === true;
}
