import { readStatus } from '../../../index.ts';
import { defineCommand } from '../command.ts';
import { askGrantsAndLaunch, launch } from '../launch/launch.ts';
import { runLaunchCommand } from '../launch/launch-command.ts';
import { campaignOptionsOf, type LaunchFlags, withResumeOptions } from '../launch/options.ts';
import { canAsk } from '../launch/questions.ts';
import { locatorOf, withLocator } from '../locator.ts';

export function main(args: string[]): Promise<number> {
  const command = withLocator(defineCommand('resume', 'campaign resume csv-export --allow commit,tag'));
  withResumeOptions(command);

  return runLaunchCommand(command, args, async () => {
    const flags = command.opts<LaunchFlags>();
    const { state, grants, owner } = readStatus(locatorOf(command));
    const options = { ...campaignOptionsOf(flags), state };
    if (flags.allow || grants.includes('commit') || owner || !canAsk(flags.json)) return launch(options, flags);
    return askGrantsAndLaunch(options, flags);
  });
}
