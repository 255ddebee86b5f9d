import { Command, CommanderError, Option } from 'commander';
import { EXIT, exitCodeOf } from './exit.ts';
import { COMMANDS } from './usage.ts';

export function defineCommand(name: keyof typeof COMMANDS, example: string): Command {
  return new Command(`campaign ${name}`)
    .description(COMMANDS[name])
    .addHelpText('after', `\nExample:\n  ${example}`)
    .exitOverride();
}

export const unitsOption = (help: string): Option =>
  new Option('--units <program>', help).choices(['claudex', 'codex']);

export const modelsOption = (): Option =>
  new Option('--models <choice>', 'seat other models than the standard ones: claude, codex, or a models file');

/** Parses the arguments and runs the action, which gives the exit code. An error becomes a message and an exit code. */
export function runCommand(
  command: Command,
  args: string[],
  action: () => number | Promise<number>,
  refusedExit: number = EXIT.refused,
): Promise<number> {
  return exitCodeOf(async () => {
    try {
      await command.parseAsync(args, { from: 'user' });
    } catch (error) {
      if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.complete : refusedExit;
      throw error;
    }
    return action();
  }, refusedExit);
}
