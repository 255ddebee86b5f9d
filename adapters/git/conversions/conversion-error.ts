import { CampaignError } from '../../../machines/errors.ts';

/** A file cannot be laid out or stored as the user's Git would. In the base it is a refusal; a candidate fails alone. */
export class ConversionError extends CampaignError {
  constructor(message: string) {
    super('BAD_REPOSITORY', message);
  }
}
