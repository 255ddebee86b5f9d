import type { Barrier } from '../../machines/commander/context.ts';
import type { KeptWork } from '../../machines/commander/kept-work.ts';
import { isUnsettled } from '../../machines/proving/findings.ts';
import type { Work } from '../../machines/proving/work.ts';
import type { Place } from '../../machines/round/result.ts';
import type { KeepingTools } from './tools.ts';

const reason = 'After the edit of the plan, the work that it was found in is not the champion.';

/** A finding that awaited a ruling or a repair, and that no work carries on, would otherwise be shown as standing for good. */
export function announceLapsed(
  { announce }: Pick<KeepingTools, 'announce'>,
  kept: KeptWork,
  { work, wave }: Barrier,
  placeOf: (within: Omit<Place, 'phase'>) => Place,
): void {
  function compare(before: Work, after: Work, place: Place): void {
    for (const { id } of before.findings.filter(isUnsettled))
      if (!after.findings.some((finding) => finding.id === id))
        announce({ type: 'finding.settled', place, finding: id, outcome: 'lapsed', reason });
  }
  compare(kept.barrier.work, work, placeOf({ generation: 0 }));
  for (const { lineage, generation, progress } of wave.queue) {
    const old = kept.squads.find((squad) => squad.lineage === lineage);
    if (old) compare(old.progress, progress, placeOf({ lineage, generation }));
  }
}
