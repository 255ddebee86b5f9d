import {
  type CampaignOverview,
  type CampaignRun,
  EMPTY_OVERVIEW,
  foldOverview,
  overviewBefore,
  readEvents,
} from '../../index.ts';
import { endingOf, endWith, nextCommands } from './display/ending.ts';
import { createLiveView } from './display/live-view.ts';
import { IS_TERMINAL, print } from './display/output.ts';
import { jsonView, plainView } from './display/plain-view.ts';
import { exitCodeFor, printError, stopOnSignals } from './exit.ts';

export interface FollowOptions {
  json?: boolean;
}

/** Shows a run's progress and its ending, stops it on Ctrl-C, and gives the exit code. */
export async function followCampaign(run: CampaignRun, options: FollowOptions = {}): Promise<number> {
  return showEnding(await showProgress(run, options), options);
}

export async function showProgress(run: CampaignRun, { json }: FollowOptions): Promise<CampaignOverview> {
  const view = json ? jsonView : IS_TERMINAL ? createLiveView() : plainView;
  const releaseSignals = stopOnSignals(run);
  let overview = EMPTY_OVERVIEW;
  try {
    for await (const event of run.events) {
      if (event.type === 'campaign.started' && event.resumed) overview = overviewBefore(event, readEvents(event));
      overview = foldOverview(overview, event);
      view.show(event, overview);
    }
    return overview;
  } finally {
    view.close();
    releaseSignals();
  }
}

export function showEnding(overview: CampaignOverview, { json }: FollowOptions): number {
  const { status, message, startedAt } = overview;
  const isError = status === 'refused' || status === 'failed';
  if (isError) printError(startedAt === null ? message : endingOf(overview).join('\n'));
  endWith(overview, { next: startedAt === null ? [] : nextCommands(overview) }, { json });
  if (!json && !isError) print('', ...endingOf(overview));
  return exitCodeFor(status);
}
