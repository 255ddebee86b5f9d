import { type CleanResult, cleanCampaign } from '../../../index.ts';
import { counted } from '../../text/figures.ts';
import { defineCommand, runCommand } from '../command.ts';
import { print, printJson } from '../display/output.ts';
import { byteSize, inline } from '../display/words.ts';
import { EXIT } from '../exit.ts';
import { locatorOf, withLocator } from '../locator.ts';

export function main(args: string[]): Promise<number> {
  const command = withLocator(defineCommand('clean', 'campaign clean csv-export'))
    .option('--purge', 'also remove its state and evidence; the branch and tags stay')
    .option('--json', 'print one JSON object');

  return runCommand(command, args, async () => {
    const { purge, json } = command.opts<{ purge?: boolean; json?: boolean }>();
    const result = await cleanCampaign({ ...locatorOf(command), purge });
    if (json) printJson(result);
    else
      print(
        `Freed ${byteSize(result.freedBytes)}. No job of this campaign is left.`,
        ...(purge ? purged : freed)(result),
      );
    return EXIT.complete;
  });
}

const freed = ({ state, keptWorkspaces }: CleanResult): string[] => [
  ...(keptWorkspaces > 0 ? [`Kept ${counted(keptWorkspaces, 'workspace')} whose work is not yet frozen.`] : []),
  `All that a resume or a report needs is still in ${state}`,
];

const purged = ({ state, left }: CleanResult): string[] => [
  left.length === 0 ? `Removed ${state}` : `Left in ${state}, since they may be yours: ${inline(left.join(', '))}`,
];
