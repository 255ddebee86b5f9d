import { styleText } from 'node:util';
import { plainText } from '../../../index.ts';

export type Tone = 'plain' | 'good' | 'bad' | 'warning' | 'busy' | 'quiet' | 'strong';

const STYLES = { good: 'green', bad: 'red', warning: 'yellow', busy: 'cyan', quiet: 'dim', strong: 'bold' } as const;

/** Sanitised text, in colour where the terminal and NO_COLOR allow it. */
export const paint = (tone: Tone, text: string): string =>
  tone === 'plain' || !hasColour() ? plainText(text) : styleText(STYLES[tone], plainText(text));

/** Prints lines, sanitised. */
export const print = (...lines: string[]): void => printPainted(lines.map(plainText));

/** Prints lines whose every outside part has been through `paint`. */
export const printPainted = (lines: string[]): void =>
  void process.stdout.write(lines.map((line) => `${line}\n`).join(''));

/** JSON leaves C1 controls and direction marks as they are, and a terminal would obey them. */
export const printJson = (value: unknown): void =>
  printPainted([
    JSON.stringify(value).replace(
      /[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g,
      (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`,
    ),
  ]);

export const isTerminal = (): boolean => process.stdout.isTTY === true && process.env.TERM !== 'dumb';

const hasColour = (): boolean => isTerminal() && process.stdout.hasColors();
