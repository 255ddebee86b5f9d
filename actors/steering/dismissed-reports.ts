import { isSameReport, shapeOf } from '../../machines/reviews/merging.ts';
import type { Check } from '../ports/worker.ts';
import { asReported, type FindingRecord, type Records } from '../records/records.ts';
import type { Directions } from './directions.ts';

export interface DismissedReports {
  /** The reports that the user has dismissed. */
  dismissed(): (FindingRecord & { reason: string })[];
  dismisses(report: FindingRecord): boolean;
  dismissesCheck(check: Check): boolean;
}

export function dismissedReports(directions: Directions, records: Records): DismissedReports {
  const dismissed: DismissedReports['dismissed'] = () =>
    directions.all().flatMap((direction) => {
      if (direction.type !== 'dismissal') return [];
      return { ...records.get('finding', direction.finding), reason: direction.reason };
    });
  const dismisses: DismissedReports['dismisses'] = (report) =>
    dismissed().some((old) => isSameReport(asReported(old), asReported(report)));

  return {
    dismissed,
    dismisses,
    dismissesCheck: ({ isReproducer, command }) =>
      isReproducer === true &&
      dismissed().some(({ reproducer }) => reproducer && shapeOf(reproducer) === shapeOf(command)),
  };
}
