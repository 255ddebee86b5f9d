import { join } from 'node:path';
import { readFrontiers } from '../../actors/succession/frontier-files.ts';
import type { Frontier } from '../../machines/succession/frontier.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { type CampaignLocator, findCampaign } from '../store/state-home.ts';

/** The frontier of each arm that has had a run graded. Safe while the campaign runs. */
export const readCampaignFrontiers = (locator: CampaignLocator = {}): Frontier[] =>
  readFrontiers(diskFiles, join(findCampaign(locator), 'arms'));
