import type { CampaignEvent } from '../../machines/commander/events.ts';
import { isSameReport } from '../../machines/reviews/merging.ts';
import type { Timed } from '../../machines/time.ts';
import type { Direction } from './directions.ts';

/** The events for directions that a journal lacks. A dismissal covers every report of the same reproducer. */
export function untoldEvents(directions: Direction[], journal: readonly CampaignEvent[]): Timed<CampaignEvent>[] {
  const notesTold = journal.filter(({ type }) => type === 'note.added').length;
  const notes = directions.filter(({ type }) => type === 'note');
  const raised = journal.filter((event) => event.type === 'finding.raised');
  const told = new Set(dismissedIn(journal));
  return directions.flatMap((direction): Timed<CampaignEvent>[] => {
    const { time } = direction;
    if (direction.type === 'note') {
      const number = notes.indexOf(direction) + 1;
      return number > notesTold ? [{ type: 'note.added', number, text: direction.text, time }] : [];
    }
    const { reason } = direction;
    const named = raised.find(({ finding }) => finding === direction.finding);
    return raised.flatMap(({ finding, place, ...report }) => {
      if (!named || told.has(finding) || !isSameReport(named, report)) return [];
      told.add(finding);
      return { type: 'finding.settled', place, finding, outcome: 'rebutted', by: 'user', reason, time };
    });
  });
}

export const dismissedIn = (events: readonly CampaignEvent[]): string[] =>
  events.flatMap((event) => (event.type === 'finding.settled' && event.by === 'user' ? event.finding : []));
