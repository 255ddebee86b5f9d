import { pauseCampaign } from '../../../index.ts';
import { counted } from '../../text/figures.ts';
import { defineCommand, runCommand } from '../command.ts';
import { commandFor } from '../display/ending.ts';
import { print, printJson } from '../display/output.ts';
import { currentRounds } from '../display/squad-row.ts';
import { EXIT } from '../exit.ts';
import { locatorOf, withLocator } from '../locator.ts';

export function main(args: string[]): Promise<number> {
  const command = withLocator(defineCommand('pause', 'campaign pause csv-export'));
  command.option('--json', 'print the status as one JSON object');

  return runCommand(command, args, async () => {
    const overview = await pauseCampaign(locatorOf(command));
    const { status, message } = overview;
    const units = currentRounds(overview).flatMap((round) => round.units);
    const working = units.filter(({ state }) => state === 'running').length;
    const pausing = `Pausing: no new agent starts, and the run ends once those at work have finished (${counted(working, 'unit')} now).`;
    if (command.opts().json) printJson(overview);
    else print(status === 'running' ? pausing : message, `To go on afterwards: ${commandFor(overview, 'resume')}`);
    return EXIT.complete;
  });
}
