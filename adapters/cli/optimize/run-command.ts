import type { Command } from 'commander';
import { CampaignError, type OptimizerOptions, startOptimizer } from '../../../index.ts';
import { plainText } from '../../text/plain-text.ts';
import { shellCommand } from '../../text/shell-command.ts';
import { modelsOption, unitsOption } from '../command.ts';
import { keepEnding } from '../display/last-event.ts';
import { spentLines } from '../display/spending.ts';
import { EXIT, exitCodeFor, stopOnSignals } from '../exit.ts';
import { finishOnEnd, onEndOption } from '../on-end.ts';
import { type SandboxFlags, withOpen, withSandboxOptions } from '../sandbox-options.ts';
import { historyBars } from './history-bars.ts';
import { addSubcommand, finiteNumber, millisecondsOf, timeoutOption } from './options.ts';
import { progressLine } from './progress.ts';

interface RunFlags
  extends Pick<OptimizerOptions, 'runDir' | 'explore' | 'sandbox' | 'models' | 'units' | 'setup' | 'onEnd'>,
    SandboxFlags {
  timeout?: number;
  roundTimeout?: number;
  json?: boolean;
}

export function addRunCommand(parent: Command, onExit: (code: number) => void): void {
  withSandboxOptions(
    addSubcommand(
      parent,
      'run',
      'Let fleets make the attempts; the same command resumes',
      '--setup "npm ci" --explore',
    ),
  )
    .option('--explore', 'go on past a kept result, until the budget is spent')
    .option('--setup <command>', 'prepares a workspace; remembered')
    .addOption(modelsOption())
    .addOption(unitsOption("the units' program (default: claudex); remembered"))
    .option('--no-sandbox', 'let units and their code run unconfined')
    .addOption(timeoutOption())
    .option(
      '--round-timeout <seconds>',
      'the limit for a round in which no lead unit passes (default: 1200)',
      finiteNumber,
    )
    .addOption(onEndOption())
    .option('--json', 'print events as JSON Lines')
    .action(async (flags: RunFlags) => onExit(await runFleets(flags).finally(() => finishOnEnd(flags.onEnd))));
}

/** Progress goes to standard error, so that standard output is one JSON object, as for the other commands. */
async function runFleets({ timeout, roundTimeout, json, ...options }: RunFlags): Promise<number> {
  const run = startOptimizer({
    ...withOpen(options),
    defersOnEnd: true,
    timeoutMs: millisecondsOf(timeout),
    roundTimeoutMs: millisecondsOf(roundTimeout),
  });
  stopOnSignals(run);
  let spent: string[] = [];
  for await (const event of run.events) {
    if (event.type === 'campaign.ended') {
      const { spend } = event;
      if (spend && !json) spent = spentLines({ ...spend, spend }, 'call');
      keepEnding(event);
    }
    if (json) process.stdout.write(`${JSON.stringify(event)}\n`);
    else tell(progressLine(event));
  }
  try {
    const { records, ...result } = await run.result;
    if (!json) {
      const evidence =
        result.result &&
        `Evidence: ${options.runDir}. Next: ${shellCommand('campaign', 'optimize', 'admit', '--run-dir', options.runDir, '--input', result.result)}`;
      const bars = historyBars(result.baseline_metric, records, process.stderr.columns);
      tell(['', bars, '', result.message, ...spent, evidence ?? ''].join('\n').trimEnd());
      process.stdout.write(`${JSON.stringify(result)}\n`);
    }
    return exitCodeFor(result.status);
  } catch (error) {
    tell(spent.join('\n'));
    if (!(error instanceof CampaignError && error.isRefusal) || error.code === 'LEDGER_REFUSED') throw error;
    tell(`campaign: ${error.message}`);
    return EXIT.refused;
  }
}

function tell(text: string | undefined): void {
  if (text) process.stderr.write(`${plainText(text)}\n`);
}
