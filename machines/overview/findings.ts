import type { CampaignEvent } from '../commander/events.ts';
import type { FindingOutcome } from '../proving/findings.ts';
import type { Place } from '../round/result.ts';

export interface FindingOverview {
  /** The whole hash, as events have it. `findingId` gives the short form. */
  finding: string;
  place: Place;
  title: string;
  path: string;
  line: number;
  hasReproducer: boolean;
  /** Null while it awaits a ruling or a repair. */
  outcome: FindingOutcome | null;
  /** The user dismissed it, with these words, which may be empty. */
  dismissal: string | null;
}

type FindingEvent = Extract<CampaignEvent, { finding: string }>;

/** What the user knows a finding by. It begins the longer form that prompts and evidence have. */
export const findingId = (finding: string): string => finding.slice(0, 8);

export const isStanding = ({ outcome }: FindingOverview): boolean => outcome === null || outcome === 'set-aside';

/** Its reproducer has to pass in every later gate. */
export const isInGate = ({ outcome, hasReproducer }: FindingOverview): boolean =>
  outcome === 'repaired' && hasReproducer;

/** A squad settles its own copy of a finding. The commander settles every copy, and the user does so for good. */
export function findingsAfter(findings: FindingOverview[], event: FindingEvent): FindingOverview[] {
  const { finding, place } = event;
  const isOwn = (known: FindingOverview): boolean => known.finding === finding && known.place.lineage === place.lineage;
  if (event.type === 'finding.raised') {
    const { title, path, line, reproducer } = event;
    const raised = { finding, place, title, path, line, hasReproducer: reproducer !== null };
    return [...findings.filter((known) => !isOwn(known)), { ...raised, outcome: null, dismissal: null }];
  }
  const isByUser = event.by === 'user';
  return findings.map((known) =>
    known.dismissal === null && (isOwn(known) || (known.finding === finding && (isByUser || !place.lineage)))
      ? { ...known, outcome: event.outcome, dismissal: isByUser ? event.reason : null }
      : known,
  );
}

/** What is still open at a checkpoint was found in work that lost. */
export const findingsAtCheckpoint = (findings: FindingOverview[]): FindingOverview[] =>
  findings.filter(({ outcome }) => outcome !== null);
