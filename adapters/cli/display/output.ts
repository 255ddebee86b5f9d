import { plainText } from '../../text/plain-text.ts';

export type Tone = 'plain' | 'good' | 'bad' | 'warning' | 'busy' | 'quiet' | 'strong';

const SGR_CODES = { good: 32, bad: 31, warning: 33, busy: 36, quiet: 2, strong: 1 } as const;

export const IS_TERMINAL = process.stdout.isTTY === true && process.env.TERM !== 'dumb';
const HAS_COLOUR = IS_TERMINAL && process.stdout.hasColors();

/** Sanitised text, in colour where the terminal and NO_COLOR allow it. */
export const paint = (tone: Tone, text: string): string =>
  tone === 'plain' || !HAS_COLOUR
    ? plainText(text)
    : `\x1b[${SGR_CODES[tone]}m${plainText(text)}\x1b[${SGR_CODES[tone] < 30 ? 22 : 39}m`;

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
