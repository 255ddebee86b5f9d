import { type Command, Option } from 'commander';
import {
  CampaignError,
  DECISIONS,
  GUARDS,
  optimizeAdmit,
  optimizeBegin,
  optimizeComplete,
  optimizeFinish,
  optimizeInit,
  optimizeRestore,
  optimizeResume,
  optimizeValidate,
} from '../../../index.ts';
import { stopOnSignals } from '../exit.ts';
import { addSubcommand, finiteNumber, millisecondsOf, timeoutOption } from './options.ts';

export function addLedgerCommands(parent: Command): void {
  addSubcommand(parent, 'init', 'Freeze the config, the source and the baseline', '--root . --config config.json')
    .requiredOption('--root <dir>', 'the top of the Git checkout')
    .requiredOption('--config <file>', 'the JSON config')
    .option('--baseline <number>', 'the metric as you measured it (default: measure it)', finiteNumber)
    .addOption(timeoutOption())
    .action((flags) => print(optimizeInit({ ...flags, ...measuring(flags) })));
  addSubcommand(parent, 'begin', 'Open the next attempt, before you edit', '--hypothesis "Cache the parsed header"')
    .requiredOption('--hypothesis <text>', 'the mechanism that should move the metric')
    .action((flags) => print(optimizeBegin(flags)));
  addSubcommand(parent, 'finish', 'Record the pending attempt', '--measure')
    .addOption(
      new Option('--measure', 'run the frozen commands, decide, and restore the source unless it is kept').conflicts([
        'metric',
        'guard',
        'decision',
      ]),
    )
    .option('--metric <number>', 'the metric as you measured it', finiteNumber)
    .addOption(new Option('--guard <result>', 'the guard as you ran it').choices(GUARDS))
    .addOption(new Option('--decision <decision>', 'what you decided').choices(DECISIONS))
    .addOption(timeoutOption())
    .action((flags) => {
      assertOutcomeGiven(flags);
      return print(optimizeFinish({ ...flags, ...measuring(flags) }));
    });
  addSubcommand(parent, 'restore', "Undo the pending attempt's change, and keep it as a patch").action((flags) =>
    print(optimizeRestore(flags)),
  );
  addSubcommand(parent, 'resume', 'Verify that another attempt can begin')
    .option('--config <file>', 'a config that must be equivalent to the frozen one')
    .action((flags) => print(optimizeResume(flags)));
  addSubcommand(parent, 'validate', 'Verify the history and the source, whatever budget is left').action((flags) =>
    print(optimizeValidate(flags)),
  );
  addSubcommand(parent, 'complete', 'Write hypothesis.md, comparison.md, history.svg and result.json')
    .option('--mode <mode>', 'campaign or resume, for metadata.optimize_lifecycle', 'campaign')
    .action((flags) => print(optimizeComplete(flags)));
  addSubcommand(parent, 'admit', "Reconcile a result's table with the history", '--input ../faster/result.json')
    .requiredOption('--input <file>', 'the result, as JSON')
    .action((flags) => print(optimizeAdmit(flags)));
}

async function print(status: Promise<object>): Promise<void> {
  process.stdout.write(`${JSON.stringify(await status)}\n`);
}

function measuring(flags: { timeout?: number }): { timeoutMs?: number; signal: AbortSignal } {
  const stopped = new AbortController();
  stopOnSignals({
    stop: async () => stopped.abort(new Error('Stopped. The same command goes on from the runs that finished.')),
  });
  return { timeoutMs: millisecondsOf(flags.timeout), signal: stopped.signal };
}

function assertOutcomeGiven(flags: Record<string, unknown>): void {
  const missing = ['metric', 'guard', 'decision'].filter((name) => flags[name] === undefined);
  if (flags.measure || missing.length === 0) return;
  throw new CampaignError(
    'LEDGER_REFUSED',
    `finish needs ${missing.map((name) => `--${name}`).join(', ')}, or --measure alone.`,
  );
}
