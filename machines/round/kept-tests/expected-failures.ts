import { sketch, spell } from './reading/part.ts';
import { PYTHON, syntaxOf } from './reading/syntax.ts';
import { nest, type Token, tokenize, withoutComments } from './reading/tokens.ts';

interface Mark {
  start: number;
  end: number;
  /** The same for this mark on this test in any version of the file. */
  key: string;
}

const HINT = /xfail|expectedFailure|fail(s|ing)\b/;

/** The old text of a test file, less the marks of an expected failure that the new one took off. Such a test now has to pass. */
export function withoutLiftedMarks(path: string, before: string, after: string): string {
  if (!HINT.test(before)) return before;
  const kept = new Set(marksOf(path, after).map(({ key }) => key));
  const lifted = marksOf(path, before).filter(({ key }) => !kept.has(key));
  if (lifted.length === 0) return before;
  const text = lifted.reduceRight((rest, { start, end }) => rest.slice(0, start) + rest.slice(end), before);
  // A linter in the gate would reject the import that only those marks used.
  return text.replace(/^(?:from \w+ )?import (pytest|mark|unittest|expectedFailure)\r?\n/gm, (line, name: string) =>
    after.includes(line) || text.split(/\W+/).filter((word) => word === name).length > 1 ? line : '',
  );
}

function marksOf(path: string, source: string): Mark[] {
  const syntax = syntaxOf(path);
  const tokens = nest(withoutComments(tokenize(source, syntax)));
  if (syntax === PYTHON) return pythonMarks(source, tokens);
  return syntax === syntaxOf('.js') ? scriptMarks(tokens, '') : [];
}

const markAt = ([start, end]: [number, number], ...identity: string[]): Mark => ({
  start,
  end,
  key: identity.map((text) => text.replace(/["'`\s,]/g, '')).join('\n'),
});

function pythonMarks(source: string, file: Token[]): Mark[] {
  const classes: { name: string; indent: number }[] = [];
  return file.flatMap((token, at) => {
    const { indent, text, inside } = token;
    while (indent !== undefined && (classes.at(-1)?.indent ?? -1) >= indent) classes.pop();
    if (text === 'class') classes.push({ name: file[at + 1]?.text ?? '', indent: indent ?? 0 });
    const ownerOf = (): string => {
      const header = file.findIndex((next, index) => index > at && /^(def|class)$/.test(next.text));
      return [...classes.map(({ name }) => name), file[header + 1]?.text].join('.');
    };
    if (inside) return rowMarks(inside, ownerOf);
    const isOfAll = text === 'pytestmark' && file[at + 1]?.text === '=';
    if (indent === undefined || (text !== '@' && !isOfAll)) return [];
    const mark = markFrom(file, at + (isOfAll ? 2 : 1));
    const last = mark.at(-1);
    if (!last) return [];
    const end = source.indexOf('\n', last.end) + 1 || source.length;
    return markAt(
      [token.start - indent, end],
      isOfAll ? classes.map(({ name }) => name).join() : ownerOf(),
      spell(mark),
    );
  });
}

/** `marks=` of a row, and the members of a list of marks. */
const rowMarks = (group: Token[], ownerOf: () => string, row = ''): Mark[] =>
  group.flatMap(({ text, inside }, at) => {
    const rowOf = (): string => row || spell(group.slice(0, at));
    if (inside) return rowMarks(inside, ownerOf, group[at - 2]?.text === 'marks' ? rowOf() : '');
    if (at > 0 && group[at - 1]?.text !== ',') return [];
    const lead = text === 'marks' && group[at + 1]?.text === '=' ? 2 : 0;
    const mark = markFrom(group, at + lead);
    return mark.length > 0 ? markAt(memberAt(group, at, lead + mark.length), ownerOf(), rowOf(), spell(mark)) : [];
  });

/** A dotted name that ends in a mark, with its arguments. */
function markFrom(tokens: Token[], start: number): Token[] {
  let last = start;
  while (tokens[last + 1]?.text === '.') last += 2;
  if (!/^(xfail|expectedFailure)$/.test(tokens[last]?.text ?? '')) return [];
  return tokens.slice(start, last + (tokens[last + 1]?.text === '(' ? 2 : 1));
}

/** `test.failing(…)`, `it.fails.each(…)(…)` and `test('…', { fails: true }, …)`. */
const scriptMarks = (tokens: Token[], titles: string): Mark[] =>
  tokens.flatMap(({ text, inside, end }, at) => {
    if (inside && spell(inside).replace(/ ,$/, '') === 'fails : true') return markAt(memberAt(tokens, at, 1), titles);
    if (inside) return scriptMarks(inside, text === '(' ? `${titles}>${titleOf(inside)}` : titles);
    if (!/^fail(s|ing)$/.test(text)) return [];
    if (!/\b(test|it)( \. \w+)* \.$/.test(sketch(tokens.slice(Math.max(at - 6, 0), at)))) return [];
    const calls = tokens.slice(at, at + 5).filter((token) => token.text === '(');
    const call = calls.find((token) => titleOf(token.inside)) ?? calls[0];
    return markAt([tokens[at - 2]?.end ?? end, end], titles, spell(call?.inside?.slice(0, 1) ?? []));
  });

const titleOf = ([first]: Token[] = []): string => (first?.kind === 'string' ? first.text : '');

/** A member of a list, with one of the commas beside it. */
function memberAt(list: Token[], at: number, length: number): [number, number] {
  const [first, last] = [list[at], list[at + length - 1]] as [Token, Token];
  const next = list[at + length + 1];
  if (next) return [first.start, next.start];
  return at > 0 ? [list[at - 1]?.start ?? 0, last.end] : [first.start, (list[at + length] ?? last).end];
}
