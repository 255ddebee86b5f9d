import { startRebase } from '../../../index.ts';
import { defineCommand } from '../command.ts';
import { runSequelCommand } from '../launch/sequel-command.ts';

export function main(args: string[]): Promise<number> {
  const command = defineCommand('rebase', 'campaign rebase origin/main').argument(
    '[onto]',
    'the new base (default: the branch that the campaign started from)',
  );
  return runSequelCommand(command, args, (options) => startRebase({ ...options, onto: command.processedArgs[0] }));
}
