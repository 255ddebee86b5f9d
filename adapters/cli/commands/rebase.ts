import { startRebase } from '../../../index.ts';
import { defineCommand } from '../command.ts';
import { print } from '../display/output.ts';
import { runSequelCommand } from '../launch/sequel-command.ts';

const NOTICE_AFTER_MS = 5000;

export function main(args: string[]): Promise<number> {
  const command = defineCommand('rebase', 'campaign rebase origin/main').argument(
    '[onto]',
    'the new base (default: the branch that the campaign started from)',
  );
  return runSequelCommand(command, args, (options) => {
    const run = startRebase({ ...options, onto: command.processedArgs[0] });
    // A rebase has no event until its base is proven, which takes as long as the gate.
    const notice = setTimeout(() => command.opts().json || print('Running the gate at the new base'), NOTICE_AFTER_MS);
    void run.events[Symbol.asyncIterator]()
      .next()
      .then(() => clearTimeout(notice));
    return run;
  });
}
