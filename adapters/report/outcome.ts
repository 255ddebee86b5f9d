/** A line of an ending's own words, or lines that it quotes from a test or an agent. */
export interface Passage {
  isQuote: boolean;
  lines: string[];
}

const INDENT = '    ';

/** An ending's message, for a format that has to keep quotes as they are. */
export function passagesOf(message: string): Passage[] {
  const passages: Passage[] = [];
  for (const line of message.split('\n').filter((each) => each.trim())) {
    const isQuote = line.startsWith(INDENT);
    const last = passages.at(-1);
    if (isQuote && last?.isQuote) last.lines.push(line.slice(INDENT.length));
    else passages.push({ isQuote, lines: [isQuote ? line.slice(INDENT.length) : line.trim()] });
  }
  return passages;
}
