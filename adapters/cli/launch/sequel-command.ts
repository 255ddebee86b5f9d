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
  start: (options: CampaignOptions) => CampaignRun,
): Promise<number> {
  withResumeOptions(withLocator(command));
  return runLaunchCommand(command, args, async () => {
    const flags = command.opts<LaunchFlags>();
    return followCampaign(start({ ...campaignOptionsOf(flags), state: findCampaign(locatorOf(command)) }), flags);
  });
}
