import { type Finding, isDismissed } from '../../machines/proving/findings.ts';
import type { ReproducersInput } from '../../machines/proving/setup.ts';
import { isGreen } from '../../machines/round/ranking.ts';
import type { TrialResult } from '../ports/worker.ts';
import type { ProvingTools } from './tools.ts';

/**
 * Gives each finding that a judge ruled a duplicate the fate of its original, which is settled by now. After a repair its
 * own reproducer has to pass too, or it is heard again, so a wrong ruling loses nothing.
 */
export function settleDuplicates(
  { records, announce }: Pick<ProvingTools, 'records' | 'announce'>,
  { place, known = [] }: ReproducersInput,
  run: (script: string) => Promise<TrialResult>,
): Promise<Finding[]> {
  const originalOf = (finding?: Finding): Finding | undefined =>
    finding?.duplicateOf ? originalOf(known.find(({ id }) => id === finding.duplicateOf)) : finding;
  const settled = known.filter(isDuplicate).map(async (duplicate): Promise<Finding> => {
    const { id } = duplicate;
    const { reproducer } = records.get('finding', id);
    const own = { id, reproduced: reproducer !== null };
    const original = originalOf(duplicate);
    if (!original || (!isDismissed(original) && reproducer && !isGreen(await run(reproducer))))
      return { ...own, state: 'open' };
    const outcome = original.state === 'rebutted' || original.state === 'set-aside' ? original.state : 'repaired';
    const reason = `A duplicate of "${records.get('finding', original.id).title}".`;
    announce({ type: 'finding.settled', place, finding: id, outcome, reason });
    return { ...original, ...own, state: outcome };
  });
  return Promise.all(settled);
}

export const isDuplicate = ({ duplicateOf }: Finding): boolean => duplicateOf !== undefined;
