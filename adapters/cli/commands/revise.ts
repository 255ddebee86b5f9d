import { startRevision } from '../../../index.ts';
import { defineCommand } from '../command.ts';
import { runSequelCommand } from '../launch/sequel-command.ts';

export function main(args: string[]): Promise<number> {
  const command = defineCommand('revise', 'campaign revise "Keep the old API"').argument('<text>', 'what to change');
  return runSequelCommand(command, args, (options) => startRevision({ ...options, text: command.processedArgs[0] }));
}
