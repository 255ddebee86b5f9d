import { defineCommand, EXIT, runCommand } from '../command.ts';
import { addLedgerCommands } from '../optimize/ledger-commands.ts';

export function main(args: string[]): Promise<number> {
  const command = defineCommand('optimize', 'campaign optimize init --run-dir ../faster --root . --config config.json');
  addLedgerCommands(command);
  // The helper that these commands replace exits 1 on a refusal, and its callers rely on that.
  return runCommand(command, args, () => EXIT.complete, EXIT.notAchieved);
}
