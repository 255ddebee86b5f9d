import type { Token } from '../reading/tokens.ts';

/** What a mark says of its test. */
export type MarkKind = 'expected failure' | 'skip';

export interface Edit {
  start: number;
  end: number;
  /** What takes its place, if anything. */
  text?: string;
}

/** The edit that takes a mark off. */
export interface Mark extends Edit {
  /** The same for this mark on this test in any version of the file. */
  key: string;
}

export const keyOf = (...identity: string[]): string =>
  identity.map((text) => text.replace(/["'`\s,]/g, '')).join('\n');

export const markAt = ([start, end]: [number, number], ...identity: string[]): Mark => ({
  start,
  end,
  key: keyOf(...identity),
});

/** Takes edits in the order of the text. */
export const withEdits = (source: string, edits: Edit[]): string =>
  edits.reduceRight((rest, { start, end, text = '' }) => rest.slice(0, start) + text + rest.slice(end), source);

/** A member of a list, with one of the commas beside it. */
export function memberAt(list: Token[], at: number, length: number): [number, number] {
  const [first, last] = [list[at], list[at + length - 1]] as [Token, Token];
  const next = list[at + length + 1];
  if (next) return [first.start, next.start];
  return at > 0 ? [list[at - 1]?.start ?? 0, last.end] : [first.start, (list[at + length] ?? last).end];
}

/** What stands between the commas of a list. */
export function membersOf(list: Token[]): Token[][] {
  const members: Token[][] = [[]];
  for (const token of list) {
    if (token.text === ',') members.push([]);
    else members.at(-1)?.push(token);
  }
  return members.filter((member) => member.length > 0);
}
