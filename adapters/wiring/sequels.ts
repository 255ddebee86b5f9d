import type { CampaignRun } from '../../actors/campaign/run-campaign.ts';
import { launchCampaign } from './campaign.ts';
import type { CampaignOptions } from './campaign-options.ts';

/** The options of a resume: which campaign, and what to change of the choices that it remembers. */
interface SequelOptions extends Omit<CampaignOptions, 'plan' | 'mission' | 'gate' | 'finalGate' | 'setup' | 'include'> {
  /** Drops another revision or rebase that is not finished. */
  giveUp?: boolean;
}

export interface RevisionOptions extends SequelOptions {
  /** What to change. */
  text: string;
}

export interface RebaseOptions extends SequelOptions {
  /** A branch, tag or commit. By default, the branch that the campaign started from. */
  onto?: string;
}

/** Adds a phase to a finished campaign, under all of its gates. The same text again resumes that phase. */
export const startRevision = ({ text, giveUp, ...options }: RevisionOptions): CampaignRun =>
  launchCampaign(options, { sequel: { kind: 'revision', text, giveUp } });

/** Replays a finished campaign's checkpoints on a newer base, each under its gate. The same call again resumes it. */
export const startRebase = ({ onto, giveUp, ...options }: RebaseOptions = {}): CampaignRun =>
  launchCampaign(options, { sequel: { kind: 'rebase', onto, giveUp } });
