import { sketch, spell } from '../reading/part.ts';
import type { Token } from '../reading/tokens.ts';
import { type Mark, type MarkKind, markAt, memberAt, membersOf } from './mark.ts';

const MODIFIERS = { 'expected failure': /^fail(s|ing)$/, skip: /^(skip|skipIf|todo|fixme)$/ };
const OPTIONS = { 'expected failure': /^fails : true$/, skip: /^(skip|todo)( :|$)/ };
const DECLARES_TESTS = /\b[xf]?(test|it|describe|suite|context)( \. \w+( \()?)*$/;

/** `test.skip(…)`, `it.fails.each(…)(…)`, `xit(…)` and `test('…', { todo: true }, …)`. */
export const scriptMarks = (tokens: Token[], kind: MarkKind, titles = '', areArguments = false): Mark[] =>
  tokens.flatMap(({ text, inside, start, end }, at) => {
    const lead = (upTo: number): string => sketch(tokens.slice(Math.max(at - 7, 0), Math.max(upTo, 0)));
    if (inside && text === '{' && areArguments) return optionMarks(tokens, at, kind, titles);
    if (inside && text === '(')
      return scriptMarks(inside, kind, `${titles}>${titleOf(inside)}`, DECLARES_TESTS.test(lead(at)));
    if (inside) return scriptMarks(inside, kind, titles);
    if (kind === 'skip' && /^x(test|it|describe|context)$/.test(text))
      return markAt([start, start + 1], titles, titleAfter(tokens, at));
    if (!MODIFIERS[kind].test(text) || tokens[at - 1]?.text !== '.' || !DECLARES_TESTS.test(lead(at - 1))) return [];
    const last = text === 'skipIf' ? tokens[at + 1] : undefined;
    return markAt([tokens[at - 2]?.end ?? end, last?.end ?? end], titles, titleAfter(tokens, last ? at + 2 : at));
  });

/** Options that say nothing else go as a whole. An arrow function's body is read as any other block. */
function optionMarks(call: Token[], at: number, kind: MarkKind, titles: string): Mark[] {
  const options = call[at]?.inside ?? [];
  const members = membersOf(options);
  const isArgument = at === 0 || call[at - 1]?.text === ',';
  const mark = isArgument ? members.find((member) => OPTIONS[kind].test(sketch(member))) : undefined;
  if (!mark?.[0]) return scriptMarks(options, kind, titles);
  const span = members.length === 1 ? memberAt(call, at, 1) : memberAt(options, options.indexOf(mark[0]), mark.length);
  return [markAt(span, titles, mark[0].text)];
}

function titleAfter(tokens: Token[], at: number): string {
  const calls = tokens.slice(at, at + 5).filter((token) => token.text === '(');
  const call = calls.find((token) => titleOf(token.inside)) ?? calls[0];
  return spell(call?.inside?.slice(0, 1) ?? []);
}

const titleOf = ([first]: Token[] = []): string => (first?.kind === 'string' ? first.text : '');
