import type { CampaignEvent, NextStep } from '../../machines/commander/events.ts';
import type { CampaignError } from '../../machines/errors.ts';
import { foldOverview, overviewBefore } from '../../machines/overview/fold.ts';
import { type CampaignOverview, EMPTY_OVERVIEW } from '../../machines/overview/overview.ts';
import type { Timed } from '../../machines/time.ts';
import type { Run } from '../host/run.ts';
import { campaignEndedBy } from './result.ts';

type Ended = Pick<CampaignOverview, 'status' | 'message'> & { nextStep?: NextStep };

/** Folds a run's events as they come. As their first reader, it is never behind another. */
export function keepOverview(
  run: Run<CampaignEvent, Ended>,
  earlierEvents: () => Timed<CampaignEvent>[],
): () => CampaignOverview {
  let overview = EMPTY_OVERVIEW;
  const follow = async (): Promise<void> => {
    for await (const event of run.events) {
      if (event.type === 'campaign.started' && event.resumed) overview = overviewBefore(event, earlierEvents());
      overview = foldOverview(overview, event);
    }
  };
  void follow();
  // The result can settle before the last event has been read.
  let ending: Partial<CampaignOverview> = {};
  const end = ({ status, message, nextStep }: Ended): void => {
    ending = { status, message, nextStep: nextStep ?? null };
  };
  run.result.then(end, (error: CampaignError) => end(campaignEndedBy(error)));
  return () => ({ ...overview, ...ending });
}
