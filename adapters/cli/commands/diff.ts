import { readDiff } from '../../../index.ts';
import { plainText } from '../../text/plain-text.ts';
import { defineCommand, runCommand } from '../command.ts';
import { EXIT } from '../exit.ts';
import { locatorOf, withLocator } from '../locator.ts';

export function main(args: string[]): Promise<number> {
  const command = withLocator(defineCommand('diff', 'campaign diff | git apply'));
  command.addHelpText('after', '\nStandard error says what the patch has and has not passed.');
  return runCommand(command, args, async () => {
    const { patch, message } = await readDiff(locatorOf(command));
    // Agents wrote it, and a terminal would obey what they put in.
    const output = process.stdout.isTTY ? plainText(new TextDecoder().decode(patch)) : patch;
    const failure = await new Promise<NodeJS.ErrnoException | null | undefined>((done) => {
      process.stdout.write(output, done);
    });
    if (failure && failure.code !== 'EPIPE') throw new Error(`The patch could not be written: ${failure.message}`);
    process.stderr.write(`${plainText(message)}\n`);
    return EXIT.complete;
  });
}
