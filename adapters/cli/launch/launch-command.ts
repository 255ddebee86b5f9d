import type { Command } from 'commander';
import { CampaignError, EMPTY_OVERVIEW } from '../../../index.ts';
import { runCommand } from '../command.ts';
import { endWith } from '../display/ending.ts';
import { finishOnEnd, onEndOf } from '../on-end.ts';

/** `runCommand` for those that print events: a refusal before the run also ends in `campaign.ended`, and then in `--on-end`. */
export function runLaunchCommand(command: Command, args: string[], action: () => Promise<number>): Promise<number> {
  const announce = (error: Error): void => {
    const { code, isRefusal } =
      error instanceof CampaignError ? error : new CampaignError('INFRASTRUCTURE_FAILED', error.message);
    const status = isRefusal ? 'refused' : 'failed';
    const overview = { ...EMPTY_OVERVIEW, status, message: error.message, code, updatedAt: Date.now() } as const;
    endWith(overview, { next: [] }, { json: args.includes('--json') });
  };
  command.exitOverride((error) => {
    if (error.exitCode !== 0) announce(new CampaignError('BAD_INPUT', error.message.replace(/^error: /, '')));
    throw error;
  });
  return runCommand(command, args, () =>
    action().catch((error: Error) => {
      announce(error);
      throw error;
    }),
  ).finally(() => finishOnEnd(onEndOf(command, args)));
}
