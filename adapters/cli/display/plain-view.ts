import type { CampaignEvent, CampaignOverview, Timed } from '../../../index.ts';
import { print, printJson } from './output.ts';
import { storyOf } from './story.ts';
import { timeOfDay } from './words.ts';

export interface ProgressView {
  /** `overview` already includes the event. */
  show(event: Timed<CampaignEvent>, overview: CampaignOverview): void;
  close(): void;
}

export const plainView: ProgressView = {
  show(event, overview) {
    for (const { text, isDetail } of storyOf(event, overview))
      print(`${timeOfDay(event.time)} ${isDetail ? '  ' : ''}${text}`);
  },
  close() {},
};

/** The ending is printed apart, once all that it names is on disk. */
export const jsonView: ProgressView = {
  show(event) {
    if (event.type !== 'campaign.ended') printJson(event);
  },
  close() {},
};
