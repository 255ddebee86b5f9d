import { join } from 'node:path';
import type { CampaignOverview } from '../../machines/overview/overview.ts';
import { STATE_FOLDER } from '../../machines/state-folder.ts';

/** The `models` option that seats a campaign's models again, whatever became of the user's file. None for the standard fleet. */
export const modelsChoiceOf = ({ fleet, state }: Pick<CampaignOverview, 'fleet' | 'state'>): string | undefined =>
  fleet ? (fleet.preset ?? join(state ?? '', STATE_FOLDER.seatedModels.name)) : undefined;
