import type { Finding } from '../../machines/proving/findings.ts';
import { leastAlikeFirst } from '../../machines/reviews/merging.ts';
import type { Records } from '../records/records.ts';

/** Lists show only the first few, so many wordings of one defect must not push another out of sight. */
export function setAsideIn(records: Records, findings: Finding[]): Finding[] {
  const setAside = findings.filter(({ state }) => state === 'set-aside');
  const reports = setAside.map((finding) => ({ ...records.get('finding', finding.id), finding }));
  return leastAlikeFirst(reports).map(({ finding }) => finding);
}
