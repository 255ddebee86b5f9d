import type { Language } from './language.ts';
import { indentAt, type Statement, startsLine } from './outline.ts';

export interface Insertion {
  offset: number;
  text: string;
}

type Insert = (statement: Statement, added: string) => Insertion;

/** Ways to put a statement beside another. */
export function insertionsIn(code: string, language: Language): { before: Insert; after: Insert } {
  const gapAt = ({ start }: Statement): string =>
    language.isIndented && !startsLine(code, start) ? '; ' : `\n${indentAt(code, start)}`;
  return {
    before: (statement, added) => ({ offset: statement.start, text: added + gapAt(statement) }),
    after: (statement, added) => ({
      offset: statement.end,
      text: `${statement.code.endsWith(';') ? '' : language.terminator}${gapAt(statement)}${added}${language.isIndented ? '' : '\n'}`,
    }),
  };
}

export function withInsertions(text: string, insertions: Insertion[]): string {
  const sorted = insertions.toSorted((a, b) => a.offset - b.offset);
  const parts = sorted.map((each, index) => text.slice(sorted[index - 1]?.offset ?? 0, each.offset) + each.text);
  return parts.join('') + text.slice(sorted.at(-1)?.offset ?? 0);
}
