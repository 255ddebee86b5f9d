import { spell } from '../reading/part.ts';
import type { Token } from '../reading/tokens.ts';
import { type Mark, type MarkKind, markAt, memberAt } from './mark.ts';

const NAMES = { 'expected failure': /^(xfail|expectedFailure)$/, skip: /^skip(if)?$/ };

/** Those of tests, of rows and of whole files. */
export function pythonMarks(source: string, file: Token[], kind: MarkKind): Mark[] {
  const classes: { name: string; indent: number }[] = [];
  return file.flatMap((token, at) => {
    const { indent, text, inside } = token;
    while (indent !== undefined && (classes.at(-1)?.indent ?? -1) >= indent) classes.pop();
    if (text === 'class') classes.push({ name: file[at + 1]?.text ?? '', indent: indent ?? 0 });
    const ownerOf = (): string => {
      const header = file.findIndex((next, index) => index > at && /^(def|class)$/.test(next.text));
      return [...classes.map(({ name }) => name), file[header + 1]?.text].join('.');
    };
    if (inside) return rowMarks(inside, kind, ownerOf);
    const isOfAll = text === 'pytestmark' && file[at + 1]?.text === '=';
    // A decorator that skips is recognised in any language, when the tests are compared.
    const isDecorator = text === '@' && kind !== 'skip';
    if (indent === undefined || (!isDecorator && !isOfAll)) return [];
    const mark = markFrom(file, at + (isOfAll ? 2 : 1), kind);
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
const rowMarks = (group: Token[], kind: MarkKind, ownerOf: () => string, row = ''): Mark[] =>
  group.flatMap(({ text, inside }, at) => {
    const rowOf = (): string => row || spell(group.slice(0, at));
    if (inside) return rowMarks(inside, kind, ownerOf, group[at - 2]?.text === 'marks' ? rowOf() : '');
    if (at > 0 && group[at - 1]?.text !== ',') return [];
    const lead = text === 'marks' && group[at + 1]?.text === '=' ? 2 : 0;
    const mark = markFrom(group, at + lead, kind);
    return mark.length > 0 ? markAt(memberAt(group, at, lead + mark.length), ownerOf(), rowOf(), spell(mark)) : [];
  });

/** A dotted name that ends in a mark, with its arguments. */
function markFrom(tokens: Token[], start: number, kind: MarkKind): Token[] {
  let last = start;
  while (tokens[last + 1]?.text === '.') last += 2;
  // A bare `skip` is more often a variable.
  if (kind === 'skip' && tokens[last - 2]?.text !== 'mark') return [];
  if (!NAMES[kind].test(tokens[last]?.text ?? '')) return [];
  return tokens.slice(start, last + (tokens[last + 1]?.text === '(' ? 2 : 1));
}
