import type { CampaignEvent } from '../commander/events.ts';

/** The texts of the user's revisions, oldest first, less any that was given up. */
export function revisionsOf(events: readonly CampaignEvent[]): string[] {
  const added = events.flatMap((event) => (event.type === 'campaign.continued' && event.phase) || []);
  const phases = events.findLast((event) => event.type === 'campaign.planned')?.phases ?? [];
  return phases.flatMap(({ id, objective }) => (added.includes(id) ? objective : []));
}
