import { type Command, InvalidArgumentError, Option } from 'commander';
import { parseMetric } from '../../../index.ts';

export function addSubcommand(parent: Command, name: string, summary: string, example = ''): Command {
  return parent
    .command(name)
    .description(summary)
    .requiredOption('--run-dir <dir>', "the folder of the campaign's files")
    .addHelpText('after', `\nExample:\n  campaign optimize ${name} --run-dir ../faster ${example}`.trimEnd());
}

export function finiteNumber(text: string): number {
  const value = parseMetric(text);
  if (value === undefined) throw new InvalidArgumentError('It must be a finite decimal number, such as 12.5.');
  return value;
}

export const timeoutOption = (): Option =>
  new Option('--timeout <seconds>', 'the limit for one run of the metric or the guard (default: 3600)').argParser(
    finiteNumber,
  );

export const millisecondsOf = (seconds: number | undefined): number | undefined => seconds && seconds * 1000;
