import { join } from 'node:path';
import type { CampaignError } from '../../machines/errors.ts';
import type { CampaignEvent, Timed } from '../../machines/events.ts';
import { foldOverview, overviewBefore } from '../../machines/overview/fold.ts';
import { type CampaignOverview, EMPTY_OVERVIEW } from '../../machines/overview/overview.ts';
import type { Run } from '../host/run.ts';
import type { Files } from '../ports/files.ts';

type Ending = Pick<CampaignOverview, 'status' | 'message'>;

/** Folds a run's events as they come. As their first reader, it is never behind another. */
export function keepOverview(run: Run<CampaignEvent, Ending>, files: Files): () => CampaignOverview {
  let overview = EMPTY_OVERVIEW;
  const follow = async (): Promise<void> => {
    for await (const event of run.events) {
      if (event.type === 'campaign.started' && event.resumed)
        overview = overviewBefore(event, journalOf(files, event.state));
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

/** Empty under a store that keeps its events elsewhere. */
const journalOf = (files: Files, state: string): Timed<CampaignEvent>[] =>
  (files.read(join(state, 'events.jsonl')) ?? '').split('\n').flatMap((line) => {
    try {
      return JSON.parse(line);
    } catch {
      return [];
    }
  });
