import { Command, CommanderError } from 'commander';
import { CampaignError, plainText, type Run } from '../../index.ts';
import { COMMANDS } from './overview.ts';

export const EXIT = { complete: 0, notAchieved: 1, refused: 2, waiting: 3, failed: 4 } as const;

export function defineCommand(name: keyof typeof COMMANDS, example: string): Command {
  return new Command(`campaign ${name}`)
    .description(COMMANDS[name])
    .addHelpText('after', `\nExample:\n  ${example}`)
    .exitOverride();
}

/** Parses the arguments and runs the action, which gives the exit code. An error becomes a message and an exit code. */
export async function runCommand(
  command: Command,
  args: string[],
  action: () => number | Promise<number>,
  refusedExit: number = EXIT.refused,
): Promise<number> {
  try {
    await command.parseAsync(args, { from: 'user' });
    return await action();
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.complete : refusedExit;
    process.stderr.write(`campaign: ${plainText(error instanceof Error ? error.message : String(error))}\n`);
    return error instanceof CampaignError && error.isRefusal ? refusedExit : EXIT.failed;
  }
}

/** Ctrl-C and SIGTERM end every job and leave the run resumable. */
export function stopOnSignals(run: Pick<Run<unknown, unknown>, 'stop'>): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => void run.stop().catch(() => {}));
}
