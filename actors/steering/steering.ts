import type { CampaignEvent } from '../../machines/commander/events.ts';
import { type Dismissal, rebuttedByUser } from '../../machines/proving/dismissals.ts';
import type { Finding } from '../../machines/proving/findings.ts';
import type { Effects } from '../host/effects.ts';
import { withUsersWords } from '../prompts/users-words.ts';
import type { Records } from '../records/records.ts';
import { dismissedIn, untoldEvents } from './direction-events.ts';
import type { Directions } from './directions.ts';
import { type DismissedReports, dismissedReports } from './dismissed-reports.ts';

/** What the user has told a running campaign. Each answer is read afresh, so none depends on a message getting through. */
export interface Steering extends DismissedReports {
  /** Announces what is new, and tells the machines of any dismissal. */
  catchUp(): void;
  /** All that the user has dismissed, for a start. It has to be heard before the campaign decides how to go on. */
  dismissal(): Dismissal;
  /** A prompt with the user's notes and, for one who judges, their dismissals. */
  inform(prompt: string, isForVerdict: boolean): string;
  /** These findings as they stand now, for an effect whose input is older than a dismissal. */
  current(findings: Finding[]): Finding[];
}

interface SteeringTools {
  directions: Directions;
  records: Records;
  effects: Pick<Effects<CampaignEvent>, 'announce' | 'listen'>;
  /** The events of earlier runs. */
  journal: CampaignEvent[];
  send(event: Dismissal): void;
}

export function createSteering({ directions, records, effects, journal, send }: SteeringTools): Steering {
  const reports = dismissedReports(directions, records);
  const bearsOnIt = ({ type }: CampaignEvent): boolean => type === 'note.added' || type.startsWith('finding.');
  const history = journal.filter(bearsOnIt);
  const dismissal = (): Dismissal => ({ type: 'DISMISS', findings: dismissedIn(history) });
  effects.listen((event) => {
    if (bearsOnIt(event)) history.push(event);
    // A round's scores may be older than a dismissal. It ends inside a transition, which has to finish first.
    if (event.type === 'round.ended' && dismissedIn(history).length > 0) queueMicrotask(() => send(dismissal()));
  });

  function catchUp(): void {
    const events = untoldEvents(directions.all(), history);
    for (const event of events) effects.announce(event);
    const findings = dismissedIn(events);
    if (findings.length > 0) send({ type: 'DISMISS', findings });
  }

  return {
    ...reports,
    catchUp,
    dismissal,
    current(findings) {
      catchUp();
      return findings.map((finding) =>
        reports.dismisses(records.get('finding', finding.id)) ? rebuttedByUser(finding) : finding,
      );
    },
    inform(prompt, isForVerdict) {
      catchUp();
      const notes = directions.all().flatMap((direction) => (direction.type === 'note' ? direction.text : []));
      return withUsersWords(prompt, notes, isForVerdict ? reports.dismissed() : []);
    },
  };
}
