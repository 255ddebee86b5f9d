import { type Claim, type Frontier, readCampaignFrontiers } from '../../../index.ts';
import { gradeText } from '../../text/grades.ts';
import { defineCommand, runCommand } from '../command.ts';
import { print, printJson } from '../display/output.ts';
import { inline } from '../display/words.ts';
import { EXIT } from '../exit.ts';
import { locatorOf, withLocator } from '../locator.ts';

export function main(args: string[]): Promise<number> {
  const command = withLocator(defineCommand('frontier', 'campaign frontier csv-export'));
  command.option('--json', 'print one JSON array');

  return runCommand(command, args, () => {
    const frontiers = readCampaignFrontiers(locatorOf(command));
    if (command.opts().json) printJson(frontiers);
    else if (frontiers.length === 0)
      print('Nothing yet. A lineage is listed here once its first generation has ended.');
    else print(frontiers.map((frontier) => linesOf(frontier).join('\n')).join('\n\n'));
    return EXIT.complete;
  });
}

function linesOf(frontier: Frontier): string[] {
  const { arm, objective, generation, unmovedStreak, runs, banked, ruledOut, lapsed } = frontier;
  const row = (label: string, text: string): string => `  ${label.padEnd(10)} ${text}`;
  const claims = (label: string, list: Claim[], note = ''): string[] =>
    list.map(({ text }) => row(label, `${inline(text, 1000)}${note}`));
  const streak = unmovedStreak > 0 ? `, ${unmovedStreak} in a row without progress` : '';
  return [
    `${inline(arm)}: generation ${generation}${streak}`,
    row('objective', inline(objective)),
    ...claims('reached', banked),
    ...claims('ruled out', ruledOut),
    ...claims('lapsed', [...lapsed.banked, ...lapsed.ruledOut], ' (its evidence is gone)'),
    ...runs.map((run) => row(`gen ${run.generation}`, `${gradeText(run)}. ${inline(run.reason)}`)),
  ];
}
