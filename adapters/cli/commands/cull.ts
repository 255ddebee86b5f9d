import { cullLineage } from '../../../index.ts';
import { defineCommand, runCommand } from '../command.ts';
import { print, printJson } from '../display/output.ts';
import { EXIT } from '../exit.ts';
import { locatorOf, withLocator } from '../locator.ts';

export function main(args: string[]): Promise<number> {
  const command = defineCommand('cull', 'campaign cull streaming').argument(
    '<lineage>',
    'its id, as "campaign status" shows it',
  );
  withLocator(command).option('--json', 'print the status as one JSON object');

  return runCommand(command, args, async () => {
    const [lineage = ''] = command.args;
    const overview = await cullLineage(lineage, locatorOf(command));
    const others = overview.squads.filter(({ status }) => status !== 'culled').map((squad) => squad.lineage);
    if (command.opts().json) printJson(overview);
    else print(`Culled ${lineage}, and ended its agents. Left in the wave: ${others.join(', ') || 'none'}.`);
    return EXIT.complete;
  });
}
