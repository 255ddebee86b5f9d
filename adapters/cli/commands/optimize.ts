import { defineCommand, runCommand } from '../command.ts';
import { EXIT } from '../exit.ts';
import { addLedgerCommands } from '../optimize/ledger-commands.ts';
import { addRunCommand } from '../optimize/run-command.ts';

export function main(args: string[]): Promise<number> {
  const command = defineCommand('optimize', 'campaign optimize init --run-dir ../faster --root . --config config.json');
  let exitCode: number = EXIT.complete;
  addLedgerCommands(command);
  addRunCommand(command, (code) => {
    exitCode = code;
  });
  // The helper that these commands replace exits 1 on a refusal, and its callers rely on that.
  return runCommand(command, args, () => exitCode, EXIT.notAchieved);
}
