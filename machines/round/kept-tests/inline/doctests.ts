import { PYTHON, syntaxOf } from '../reading/syntax.ts';
import { nest, type Token, tokenize, withoutComments } from '../reading/tokens.ts';
import { type Line, linesOf, PROBE, type Region } from './region.ts';

interface Prompts {
  first: RegExp;
  further: RegExp;
  probe: string;
}

const PYTHON_PROMPTS = {
  first: /^>>>( |$)/,
  further: /^\.\.\.( |$)/,
  probe: `\n\ndef ${PROBE.name}():\n    """Fail.\n\n    >>> 0\n    ${PROBE.outcome}\n    """\n`,
};
// Elixir's doctests are chosen by module, so no addition to a file would run.
const ELIXIR_PROMPTS = { first: /^iex(\(\d+\))?> ?/, further: /^\.\.\.(\(\d+\))?> ?/, probe: '' };

/** The examples in the docstrings that `doctest` finds: a module's, its classes', and their functions'. */
export function pythonDoctests(source: string): Region[] {
  const tokens = nest(withoutComments(tokenize(source, PYTHON)));
  const namesOtherStrings = tokens.some(({ text }) => text === '__test__' || text === '__doc__');
  const owners: { keyword: string; name: string; indent: number }[] = [];
  let [indent, statement] = [0, 0];
  let awaitsDocstring = true;
  return tokens.flatMap((token, at) => {
    if (token.indent !== undefined) {
      if (at > 0) awaitsDocstring = /^(async|def|class)$/.test(tokens[statement]?.text ?? '');
      [indent, statement] = [token.indent, at];
      while ((owners.at(-1)?.indent ?? -1) >= indent) owners.pop();
    }
    if (token.text === 'def' || token.text === 'class')
      owners.push({ keyword: token.text, name: tokens[at + 1]?.text ?? '', indent });
    if (token.kind !== 'string') return [];
    const isFirst = at === statement || (at === statement + 1 && /^[ru]$/i.test(tokens[statement]?.text ?? ''));
    const isFound = isFirst && awaitsDocstring && !owners.slice(0, -1).some(({ keyword }) => keyword === 'def');
    const isAssigned = namesOtherStrings && owners.length === 0 && !isFirst;
    const owner = owners.map(({ name }) => name).join('.');
    return isFound || isAssigned ? examplesIn(source, token, PYTHON_PROMPTS, owner) : [];
  });
}

export function elixirDoctests(source: string): Region[] {
  const tokens = tokenize(source, syntaxOf('.ex'));
  const isDocumentation = (at: number): boolean =>
    tokens.slice(Math.max(0, at - 3), at).some(({ text }) => /^(module)?doc$/.test(text));
  return tokens.flatMap((token, at) =>
    token.kind === 'string' && isDocumentation(at) ? examplesIn(source, token, ELIXIR_PROMPTS, '') : [],
  );
}

function examplesIn(source: string, { text, start, end }: Token, prompts: Prompts, place: string): Region[] {
  const quotes = /^("""|''')/.test(text) ? 3 : 1;
  const examples: Line[][] = [];
  let current: Line[] | undefined;
  for (const line of linesOf(source, { start: start + quotes, end: end - quotes })) {
    if (prompts.first.test(line.text.trimStart())) {
      current = [];
      examples.push(current);
    } else if (!line.text.trim()) current = undefined;
    current?.push(line);
  }
  return examples.map((lines) => example(lines, prompts, place));
}

function example(lines: Line[], { first, further, probe }: Prompts, place: string): Region {
  const [head, last] = [lines[0], lines.at(-1)] as [Line, Line];
  const margin = /^\s*/.exec(head.text)?.[0] ?? '';
  const texts = lines.map(({ text }) =>
    (text.startsWith(margin) ? text.slice(margin.length) : text.trimStart()).trimEnd(),
  );
  const outputAt = [...texts, ''].findIndex((text, at) => at > 0 && !further.test(text));
  const input = texts.slice(0, outputAt).map((text, at) => text.replace(at ? further : first, ''));
  const code = input.join('\n');
  const options = [...code.matchAll(/#\s*doctest:(.*)/g)].flatMap(([, flags = '']) => flags.match(/[+-]\w+/g) ?? []);
  const terms = [options.sort().join(), ...texts.slice(outputAt)].join('\n');
  const test = { title: `the doctest \`${input[0]}\`${place && ` of \`${place}\``}`, name: 'doctest', code, terms };
  const span = { start: head.start + margin.length, end: last.end };
  return { ...span, place, margin, standIn: '', probe, tests: [{ ...span, ...test }] };
}
