import type { Command } from 'commander';
import { type CampaignOptions, type CampaignRun, findCampaign } from '../../../index.ts';
import { followCampaign } from '../follow.ts';
import { locatorOf, withLocator } from '../locator.ts';
import { runLaunchCommand } from './launch-command.ts';
import { campaignOptionsOf, type LaunchFlags, withResumeOptions } from './options.ts';

/** A command that goes on from a finished campaign, with the options of `resume`. */
export function runSequelCommand(
  command: Command,
  args: string[],
  start: (options: CampaignOptions & { giveUp?: boolean }) => CampaignRun,
): Promise<number> {
  withResumeOptions(withLocator(command).option('--give-up', 'drop another revision or rebase that is not finished'));
  return runLaunchCommand(command, args, async () => {
    const flags = command.opts<LaunchFlags & { giveUp?: boolean }>();
    const state = findCampaign(locatorOf(command));
    return followCampaign(start({ ...campaignOptionsOf(flags), state, giveUp: flags.giveUp }), flags);
  });
}
