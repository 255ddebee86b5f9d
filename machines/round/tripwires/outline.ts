import type { Language } from './language.ts';

export interface Span {
  start: number;
  end: number;
}

export interface Statement extends Span {
  code: string;
}

const OPENERS: Record<string, string> = { ')': '(', ']': '[', '}': '{' };
const GOES_ON = /^(?:(?:else|elif|elsif|except|finally|catch|end|when|rescue|ensure|or|and)\b|\??\.\w|[?&|+*,{=;])/;
const IS_UNFINISHED = /(?:[\\,=&|*?:.]|(?<!\+)\+|(?<!-)-)$/;

/** Stands in code for a string that starts a FITNESS line, since printing that is a harness's verdict. */
export const RESULT_LINE = '"F"';

/** The text at the same offsets, with comments as spaces and strings as runs of quotes. */
export const codeOf = (text: string, { prose }: Language): string =>
  text.replace(prose, (all, comment) =>
    comment ? all.replace(/[^\n]/g, ' ') : (all.includes('FITNESS ') ? RESULT_LINE : '').padEnd(all.length, '"'),
  );

/** The spaces that the line of an offset starts with. */
export function indentAt(code: string, offset: number): string {
  const start = code.lastIndexOf('\n', offset - 1) + 1;
  return /^[ \t]*/.exec(code.slice(start, offset))?.[0] ?? '';
}

export function startsLine(code: string, offset: number): boolean {
  return code.slice(code.lastIndexOf('\n', offset - 1) + 1, offset).trim() === '';
}

/** The body that follows a head. It is empty when it has no end. */
export function bodyAfter(code: string, head: Span, { isIndented }: Language): Span {
  const start = head.end;
  if (isIndented) {
    const depth = indentAt(code, head.end).length;
    const outdented = new RegExp(`\\n[ \\t]{0,${depth}}\\S`, 'g');
    outdented.lastIndex = start;
    return { start, end: outdented.exec(code)?.index ?? code.length };
  }
  for (let end = start, depth = 1; end < code.length; end++) {
    if (code[end] === '{') depth++;
    else if (code[end] === '}' && --depth === 0) return { start, end };
  }
  return { start, end: start };
}

/** The statements that a body runs one after the other. None when its brackets do not pair, for then it was misread. */
export function statementsIn(code: string, body: Span, language: Language): Statement[] {
  const inside = code.slice(body.start, body.end);
  const after = (offset: number): number => offset + inside.slice(offset).search(/\S|$/);
  const tokens = new RegExp(`[()[\\]{};\\n]|$(?![\\s\\S])|${language.blockWords?.source ?? '(?!)'}`, 'gm');
  // Elsewhere one may stand inside a statement, as in Go's `if err := f(); err != nil`.
  const endsAtSemicolon = language.terminator === ';' || language.blockWords;
  const statements: Statement[] = [];
  const open: string[] = [];
  let start = after(0);
  const indent = startsLine(code, body.start + start) ? indentAt(code, body.start + start) : undefined;

  for (const { 0: token, 1: opensBlock, index } of inside.matchAll(tokens)) {
    if (opensBlock) open.push('word');
    else if (/[([{]/.test(token)) open.push(token);
    else if (/[^;\n]/.test(token)) {
      if (open.at(-1) === (OPENERS[token] ?? 'word')) open.pop();
      // A pattern of a shell's `case` closes a bracket that it never opened.
      else if (open.at(-1) !== 'word') return [];
    } else if (open.length === 0 && index > start && (token !== ';' || endsAtSemicolon)) {
      const text = inside.slice(start, index + token.length).trimEnd();
      const next = after(index + token.length);
      const isAligned = indent === undefined || indentAt(code, body.start + next) === indent;
      const isWhole = isAligned && !GOES_ON.test(inside.slice(next, next + 10)) && !IS_UNFINISHED.test(text.slice(-2));
      if (next < inside.length && !isWhole) continue;
      statements.push({ start: body.start + start, end: body.start + start + text.length, code: text });
      start = next;
    }
  }
  return open.length === 0 ? statements : [];
}
