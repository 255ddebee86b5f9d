import { readStatus } from '../../../index.ts';
import { defineCommand, runCommand } from '../command.ts';
import { boardOf } from '../display/board.ts';
import { whereNext } from '../display/ending.ts';
import { print, printJson, printPainted } from '../display/output.ts';
import { spentLines } from '../display/spending.ts';
import { steeringLines } from '../display/steering.ts';
import { moment } from '../display/words.ts';
import { EXIT } from '../exit.ts';
import { locatorOf, withLocator } from '../locator.ts';

export function main(args: string[]): Promise<number> {
  const command = withLocator(defineCommand('status', 'campaign status csv-export --json'));
  command.option('--json', 'print one JSON object');

  return runCommand(command, args, () => {
    const overview = readStatus(locatorOf(command));
    if (command.opts().json) {
      printJson(overview);
      return EXIT.complete;
    }
    const { owner, message, updatedAt } = overview;
    const now = Date.now();
    // These lines are printed once and may wrap, so nothing is cut, and no costly tables of widths are loaded.
    const fit = (text: string, columns: number): string => text.padEnd(columns);
    const columns = process.stdout.columns || Number.POSITIVE_INFINITY;
    printPainted(
      boardOf(overview, { columns, rows: Number.POSITIVE_INFINITY, now, fit, widthOf: (text) => text.length }),
    );
    print(
      ...steeringLines(overview),
      '',
      owner ? `Running in ${owner}. Its last event was at ${moment(updatedAt ?? now, now)}.` : message,
      ...(message.includes('\n\n') ? [''] : []),
      ...spentLines(overview),
      ...whereNext(overview),
    );
    return EXIT.complete;
  });
}
