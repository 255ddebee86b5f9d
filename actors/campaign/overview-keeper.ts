import type { CampaignEvent } from '../../machines/commander/events.ts';
import type { CampaignError } from '../../machines/errors.ts';
import { foldOverview, overviewBefore } from '../../machines/overview/fold.ts';
import { type CampaignOverview, EMPTY_OVERVIEW } from '../../machines/overview/overview.ts';
import type { Timed } from '../../machines/time.ts';
import type { Run } from '../host/run.ts';

type Ending = Pick<CampaignOverview, 'status' | 'message'>;

/** Folds a run's events as they come. As their first reader, it is never behind another. */
export function keepOverview(
  run: Run<CampaignEvent, Ending>,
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
  let ending: Ending | undefined;
  run.result.then(
    ({ status, message }) => {
      ending = { status, message };
    },
    ({ isRefusal, message }: CampaignError) => {
      ending = { status: isRefusal ? 'refused' : 'failed', message };
    },
  );
  return () => ({ ...overview, ...ending });
}
