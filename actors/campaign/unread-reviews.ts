import type { CampaignEvent } from '../../machines/commander/events.ts';
import { isStandard, type Models } from '../../machines/round/roster.ts';
import { OFF_SCHEMA } from '../proving/review-contest.ts';

const ROUNDS_IN_A_ROW = 2;

const NEED = `Paused: in ${ROUNDS_IN_A_ROW} review rounds in a row, no unit printed the JSON that its prompt asks for. Nothing is lost.
"campaign logs 1" shows what one printed, and "campaign doctor" with the same --models tries its JSON. Mend the program, then resume.`;

/** A seated program that cannot answer in JSON would spend the whole budget on reviews that are asked for again. */
export function pauseOnUnreadReviews(models: Models, pause: (need: string) => void): (event: CampaignEvent) => void {
  let rounds = 0;
  return (event) => {
    if (event.type !== 'round.ended' || isStandard(models)) return;
    const isUnread = event.ranking.length > 0 && event.ranking.every(({ reason }) => reason === OFF_SCHEMA);
    rounds = isUnread ? rounds + 1 : 0;
    if (rounds >= ROUNDS_IN_A_ROW) pause(NEED);
  };
}
