import type { Syntax } from './syntax.ts';

export interface Token {
  kind: 'word' | 'string' | 'comment' | 'sign';
  text: string;
  start: number;
  end: number;
  /** The column, of the first token on a line that is no comment. */
  indent?: number;
  /** What an opening bracket encloses. `end` is then that of the closing one. */
  inside?: Token[];
}

const SPACE = /(?:\s|\\\r?\n)+/y;
const WORD = /[\p{L}\p{N}_$]+/uy;
const SIGN = /=>|->|::|\+\+|--|[\s\S]/y;
const CLOSERS = new Map([
  ['(', ')'],
  ['[', ']'],
  ['{', '}'],
]);

/** Deeper brackets are plain signs, so that no file can exhaust the stack. */
export const DEEPEST = 200;

export function tokenize(source: string, syntax: Syntax): Token[] {
  const patterns = [
    ['word', syntax.verbatim],
    ['comment', syntax.comment],
    ['string', syntax.string],
    ['word', WORD],
    ['sign', SIGN],
  ] as const;
  const tokens: Token[] = [];
  let lineStart: number | undefined = source.startsWith('\ufeff') ? 1 : 0;
  let start = 0;
  while (true) {
    const space = matchAt(SPACE, source, start);
    if (/(?<!\\\r?)\n/.test(space)) lineStart = start + space.lastIndexOf('\n') + 1;
    start += space.length;
    if (start >= source.length) return tokens;
    for (const [kind, pattern] of patterns) {
      let text = pattern && matchAt(pattern, source, start);
      if (!text) continue;
      if (kind === 'comment' && syntax.nestsComments && text.startsWith('/*')) text = nestedComment(source, start);
      const indent = kind === 'comment' || lineStart === undefined ? undefined : start - lineStart;
      if (kind !== 'comment') lineStart = undefined;
      tokens.push({ kind, text, start, end: start + text.length, indent });
      start += text.length;
      break;
    }
  }
}

/** Puts what is between brackets inside the opening one. A bracket that closes nothing is a plain sign. */
export function nest(tokens: Token[]): Token[] {
  const top: Token[] = [];
  const open: Token[] = [];
  for (const token of tokens) {
    const group = open.at(-1);
    if (group) group.end = token.end;
    if (group && token.text === CLOSERS.get(group.text)) open.pop();
    else if (CLOSERS.has(token.text) && open.length < DEEPEST) {
      const opened = { ...token, inside: [] };
      (group?.inside ?? top).push(opened);
      open.push(opened);
    } else (group?.inside ?? top).push(token);
  }
  return top;
}

export const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}_]+/gu) ?? [];

export const withoutComments = (tokens: Token[]): Token[] => tokens.filter(({ kind }) => kind !== 'comment');

function matchAt(pattern: RegExp, source: string, start: number): string {
  pattern.lastIndex = start;
  return pattern.exec(source)?.[0] ?? '';
}

function nestedComment(source: string, start: number): string {
  const delimiters = /\/\*|\*\//g;
  delimiters.lastIndex = start;
  let depth = 0;
  for (let found = delimiters.exec(source); found; found = delimiters.exec(source)) {
    depth += found[0] === '/*' ? 1 : -1;
    if (depth === 0) return source.slice(start, delimiters.lastIndex);
  }
  return source.slice(start);
}
