import type { Command } from 'commander';
import { CampaignError, type CampaignLocator } from '../../index.ts';

/** Lets a command name an existing campaign. The name is its last argument. */
export const withLocator = (command: Command): Command =>
  command
    .argument('[name]', "the campaign (default: this repository's latest)")
    .option('--repo <dir>', 'the repository (default: here)')
    .option('--state <dir>', "the campaign's state folder, in place of its name");

export function locatorOf(command: Command): CampaignLocator {
  const { repo, state } = command.opts<CampaignLocator>();
  const name: string | undefined = command.processedArgs.at(-1);
  if (name !== undefined && state !== undefined)
    throw new CampaignError('BAD_INPUT', "Give a campaign's name or --state, not both.");
  return { name, repo, state };
}

/** For a command that takes text, where a stray word is read as the campaign's name. */
export const hinting =
  (command: Command, hint: string) =>
  (error: unknown): never => {
    const isName = error instanceof CampaignError && error.code === 'NO_CAMPAIGN' && locatorOf(command).name;
    throw isName ? new CampaignError(error.code, `${error.message} ${hint}`) : error;
  };
