import { noteCampaign } from '../../../index.ts';
import { defineCommand, runCommand } from '../command.ts';
import { whereNext } from '../display/ending.ts';
import { print, printJson } from '../display/output.ts';
import { EXIT } from '../exit.ts';
import { hinting, locatorOf, withLocator } from '../locator.ts';

const QUOTE_IT = 'A note of several words goes in quotes.';

export function main(args: string[]): Promise<number> {
  const command = defineCommand('note', 'campaign note "Keep the old API working"')
    .argument('<text>', 'the guidance, in quotes')
    .showHelpAfterError(`${QUOTE_IT} One that starts with "-" comes after "--".`);
  withLocator(command).option('--json', 'print the status as one JSON object');

  return runCommand(command, args, async () => {
    const [text = ''] = command.args;
    const overview = await noteCampaign(text, locatorOf(command)).catch(hinting(command, QUOTE_IT));
    const noted = `Noted (${overview.notes.length} in all). Every round and decision that starts from now on gets it; a round that has started keeps its prompt.`;
    if (command.opts().json) printJson(overview);
    else print(noted, ...(overview.status === 'running' ? [] : whereNext(overview)));
    return EXIT.complete;
  });
}
