import type { CommentSyntax } from './comment-syntax.ts';

const TOKEN = /[\p{L}\p{N}_]{1,200}|\S/gu;
const QUOTES = new Set(['"', "'", '`']);

/** The words and signs of consecutive lines, less comments and layout. */
export function tokenize(lines: string[], { toEndOfLine, blocks }: CommentSyntax): string[] {
  const tokens: string[] = [];
  const lastClosed = new Map(blocks.map(([, end]) => [end, lines.findLastIndex((line) => line.includes(end))]));
  let closer: string | undefined;

  for (const [row, line] of lines.entries()) {
    // A string ends with its line at the latest, so that a stray quote costs little.
    let quote: string | undefined;
    let escaped = -1;
    let at = 0;
    while (at < line.length) {
      if (closer) {
        const end = line.indexOf(closer, at);
        if (end < 0) break;
        at = end + closer.length;
        closer = undefined;
      }
      TOKEN.lastIndex = at;
      const match = TOKEN.exec(line);
      if (!match) break;
      const { 0: token, index } = match;
      const block = quote ? undefined : blocks.find(([opener]) => line.startsWith(opener, index));
      if (block) {
        at = index + block[0].length;
        closer = block[1];
        continue;
      }
      if (!quote && toEndOfLine && matchesAt(toEndOfLine, line, index)) break;
      tokens.push(token);
      at = index + token.length;
      if (index === escaped) continue;
      if (token === '\\') escaped = at;
      else if (token === quote) quote = undefined;
      else if (!quote && QUOTES.has(token)) quote = token;
    }
    // A block that never closes may be the end of one that opened above these lines.
    if (closer && (lastClosed.get(closer) ?? -1) <= row) closer = undefined;
  }
  return tokens;
}

function matchesAt(sticky: RegExp, line: string, index: number): boolean {
  sticky.lastIndex = index;
  return sticky.test(line);
}
