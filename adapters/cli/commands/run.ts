import { CampaignError, readPlanFile } from '../../../index.ts';
import { defineCommand } from '../command.ts';
import { askGrantsAndLaunch, launch } from '../launch/launch.ts';
import { runLaunchCommand } from '../launch/launch-command.ts';
import { MISSION_HELP, missionOf } from '../launch/mission.ts';
import {
  campaignOptionsOf,
  type LaunchFlags,
  withApprovalOptions,
  withMissionOptions,
  withRunOptions,
} from '../launch/options.ts';
import { canAsk } from '../launch/questions.ts';

const EXAMPLE = `campaign run "Add CSV export" --gate "npm test" --setup "npm ci" --allow commit,tag
  campaign run --plan plan.yaml --allow commit,tag`;

export function main(args: string[]): Promise<number> {
  const command = defineCommand('run', EXAMPLE)
    .argument('[mission]', MISSION_HELP)
    .option('--plan <file>', 'a YAML or JSON plan, in place of a mission');
  withRunOptions(withApprovalOptions(withMissionOptions(command)));

  return runLaunchCommand(command, args, async () => {
    const flags = command.opts<LaunchFlags>();
    const mission = await missionOf(command.args[0], flags);
    if (mission === undefined && flags.plan === undefined)
      throw new CampaignError('BAD_INPUT', `Give a mission with --gate, or --plan FILE. For example:\n  ${EXAMPLE}`);
    const options = { ...campaignOptionsOf(flags), mission, sandbox: flags.sandbox ?? true };
    if (flags.allow || !canAsk(flags.json)) return launch(options, flags);

    // Nobody should answer questions only to hear that their plan has a typo.
    if (flags.plan !== undefined) readPlanFile(flags.plan);
    return askGrantsAndLaunch(options, flags);
  });
}
