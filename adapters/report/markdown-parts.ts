import { escaped, paragraphs } from '../../actors/prompts/markdown.ts';
import { grouped } from '../text/figures.ts';
import { plainText } from '../text/plain-text.ts';

/** As many parts as fit, and a count of the rest. */
export function within(bytes: number, parts: string[], separator: string): string {
  let room = bytes;
  const firstLeftOut = parts.findIndex((part) => {
    room -= Buffer.byteLength(part + separator);
    return room < 0;
  });
  if (firstLeftOut < 0) return parts.join(separator);
  const note = `_${grouped(parts.length - firstLeftOut)} more are in the HTML report._`;
  return paragraphs(parts.slice(0, firstLeftOut).join(separator), note);
}

export function table(bytes: number, heads: string[], rows: string[][]): string {
  const lines = [heads, heads.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ').trimEnd()} |`);
  return rows.length > 0 ? within(bytes, lines, '\n') : '';
}

export const folded = (summary: string, body: string): string =>
  paragraphs(`<details><summary>${summary}</summary>`, body, '</details>');

export const shortened = (words: string, length: number): string =>
  words.length > length ? `${words.slice(0, length).replace(/\p{Cs}$/u, '')}…` : words;

/** A forge reads mentions, issue numbers and addresses after Markdown's escapes, so a word joiner breaks them up. */
export const text = (words: string, length = 300): string =>
  escaped(plainText(shortened(words, length))).replace(/[@#](?=\w)|:(?=\/\/)|\bwww(?=\.)|\bGH(?=-\d)/gi, '$&&NoBreak;');
