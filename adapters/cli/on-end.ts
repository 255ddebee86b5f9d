import { parseArgs } from 'node:util';
import { type Command, Option } from 'commander';
import { runOnEnd } from '../../index.ts';
import { plainText } from '../text/plain-text.ts';
import { keptEnding } from './display/last-event.ts';
import { printError, stopOnSignals } from './exit.ts';

export const onEndOption = (): Option =>
  new Option('--on-end <cmd>', 'run this at every ending, with the last event on standard input');

/** Also from arguments that were refused before the parser came to it. */
export function onEndOf(command: Command, args: string[]): string | undefined {
  if (!command.options.some(({ long }) => long === '--on-end')) return undefined;
  const given =
    command.opts().onEnd ??
    parseArgs({ args, strict: false, options: { 'on-end': { type: 'string' } } }).values['on-end'];
  return typeof given === 'string' ? given : undefined;
}

/** Runs the given or the remembered command, if there was an ending. All that it prints goes to standard error. */
export async function finishOnEnd(onEnd: string | undefined): Promise<void> {
  const ending = keptEnding();
  if (!ending) return;
  const stopped = new AbortController();
  const releaseSignals = stopOnSignals({ stop: async () => stopped.abort(), detach: async () => {} });
  const onOutput = (text: string): void => void process.stderr.write(plainText(text));
  const outcome = await runOnEnd(ending, { onEnd, onOutput, signal: stopped.signal }).finally(releaseSignals);
  if (outcome?.failure) printError(`The --on-end command ${outcome.failure}`);
}
