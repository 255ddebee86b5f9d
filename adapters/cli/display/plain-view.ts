import type { CampaignEvent, CampaignOverview, Timed } from '../../../index.ts';
import { print, printJson } from './output.ts';
import { storyOf } from './story.ts';
import { timeOfDay } from './words.ts';

export interface View {
  /** `overview` already includes the event. */
  show(event: Timed<CampaignEvent>, overview: CampaignOverview): void;
  close(): void;
}

export const plainView: View = {
  show(event, overview) {
    for (const { text, isDetail } of storyOf(event, overview))
      print(`${timeOfDay(event.time)} ${isDetail ? '  ' : ''}${text}`);
  },
  close() {},
};

export const jsonView: View = { show: printJson, close() {} };
