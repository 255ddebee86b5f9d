export type { Run, RunOptions } from './actors/host/run.ts';
export { plainText } from './adapters/text/plain-text.ts';
export { CampaignError, type ErrorCode } from './machines/errors.ts';
