import { dismissFinding } from '../../../index.ts';
import { defineCommand, runCommand } from '../command.ts';
import { commandFor } from '../display/ending.ts';
import { print, printJson } from '../display/output.ts';
import { findingLine, standingLines } from '../display/steering.ts';
import { EXIT } from '../exit.ts';
import { hinting, locatorOf, withLocator } from '../locator.ts';

export function main(args: string[]): Promise<number> {
  const command = defineCommand('dismiss', 'campaign dismiss 3fa94c1e --reason "Empty input is meant to throw"')
    .argument('<finding>', 'its id, as "campaign status" shows it')
    .option('--reason <text>', 'why it is no defect, for the report and for later reviewers');
  withLocator(command).option('--json', 'print the status as one JSON object');

  return runCommand(command, args, async () => {
    const [id = ''] = command.args;
    const { reason, json } = command.opts<{ reason?: string; json?: boolean }>();
    const overview = await dismissFinding(id, { ...locatorOf(command), reason }).catch(
      hinting(command, 'A reason goes after --reason.'),
    );
    const dismissed = overview.findings.findLast(({ finding }) => finding.startsWith(id.trim().toLowerCase()));
    if (json) printJson(overview);
    else
      print(
        `Dismissed ${dismissed ? findingLine(dismissed) : id}`,
        'It will not be heard or repaired again, and its reproducer is in no gate. A repair that was already taken stays.',
        ...standingLines(overview),
        ...(overview.status === 'running' ? [] : [`To go on: ${commandFor(overview, 'resume')}`]),
      );
    return EXIT.complete;
  });
}
