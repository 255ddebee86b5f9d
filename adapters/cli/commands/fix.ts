import { CampaignError, type FixOptions, planFix, startFix } from '../../../index.ts';
import { shellCommand } from '../../text/shell-command.ts';
import { defineCommand } from '../command.ts';
import { askGrantsAndLaunch, launch } from '../launch/launch.ts';
import { runLaunchCommand } from '../launch/launch-command.ts';
import {
  campaignOptionsOf,
  collect,
  type LaunchFlags,
  withGrantOption,
  withPlaceOptions,
  withRunOptions,
} from '../launch/options.ts';
import { canAsk } from '../launch/questions.ts';

const EXAMPLE = `campaign fix "npm test" --allow commit
  campaign fix "cargo test parse" --with-changes`;

export function main(args: string[]): Promise<number> {
  const command = defineCommand('fix', EXAMPLE)
    .argument('<command>', 'the test command that fails, in quotes')
    .allowExcessArguments()
    .showHelpAfterError('The test command goes in quotes, with its own options: campaign fix "pytest -k csv"')
    .option('--name <name>', 'names the branch campaign/NAME (default: made from the command)')
    .option('--gate <cmd>', 'a command that is green now and must stay green')
    .option('--suite <cmd>', "its passing tests must go on passing (default: the project's)")
    .option('--no-suite', 'hold no other tests')
    .option('--final-gate <cmd>', 'a command that may be red now, and must be green at the end')
    .option('--setup <cmd>', 'prepares a workspace (default: from the lockfile)')
    .option('--no-setup', 'install nothing')
    .option('--include <path>', 'an ignored file that tests need; repeatable', collect)
    .option('--owns <glob>', 'what units may change; repeatable (default: all but the tests)', collect)
    .option('--timeout <time>', 'for one run of the command (default: 10m)');
  withRunOptions(withGrantOption(withPlaceOptions(command)));

  return runLaunchCommand(command, args, async () => {
    const flags = command.opts<LaunchFlags>();
    const [failing = '', ...more] = command.args;
    if (more.length > 0) {
      const whole = shellCommand('campaign', 'fix', shellCommand(...command.args));
      throw new CampaignError('BAD_INPUT', `Give the command as one argument, in quotes: ${whole}`);
    }
    const options = { ...campaignOptionsOf(flags), command: failing, sandbox: flags.sandbox ?? true };
    const follow = { ...flags, start: (given: object) => startFix(given as FixOptions) };
    if (flags.allow || !canAsk(flags.json)) return launch(options, follow);

    // Nobody should answer questions only to hear that their input is bad.
    await planFix(options);
    return askGrantsAndLaunch(options, follow);
  });
}
