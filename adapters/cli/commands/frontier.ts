import { type Claim, type Frontier, readCampaignFrontiers, STEPS } from '../../../index.ts';
import { counted, shortCommit } from '../../text/figures.ts';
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
    else if (frontiers.length === 0) print('No arm has a frontier yet. Each gets one when its first run has settled.');
    else print(frontiers.map((frontier) => linesOf(frontier).join('\n')).join('\n\n'));
    return EXIT.complete;
  });
}

function linesOf(frontier: Frontier): string[] {
  const { arm, objective, generation, unmovedStreak, snapshot, runs, banked, ruledOut, lapsed } = frontier;
  const row = (label: string, text: string): string => `  ${label.padEnd(10)} ${text}`;
  const claims = (label: string, list: Claim[]): string[] =>
    list.map(({ text, reference }) => row(label, `${inline(text, 1000)} (${shortCommit(reference)})`));
  const metric = snapshot?.metric == null ? '' : `, metric ${snapshot.metric}`;
  return [
    `${inline(arm)}: generation ${generation}, unmoved streak ${unmovedStreak}`,
    row('objective', inline(objective)),
    ...(snapshot
      ? [row('best', `${counted(snapshot.passed, 'test')} passed${metric}, step ${snapshot.step}/${STEPS.length}`)]
      : []),
    ...claims('banked', banked),
    ...claims('ruled out', ruledOut),
    ...claims('lapsed', [...lapsed.banked, ...lapsed.ruledOut]),
    ...runs.map((run) => row(`run g${run.generation}`, `${run.grade}: ${inline(run.reason)}`)),
  ];
}
