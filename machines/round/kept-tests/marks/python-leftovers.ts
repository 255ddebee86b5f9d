import { sketch, spell } from '../reading/part.ts';
import { PYTHON } from '../reading/syntax.ts';
import { nest, type Token, tokenize, withoutComments } from '../reading/tokens.ts';
import { keyOf, type Mark, membersOf, withEdits } from './mark.ts';

const IMPORT = /^((?:from [\w.]+ )?import )(\([^()]*\)|[\w, ]*\w)(.*\r?\n)/gm;
const SERVES_MARKS = ['pytest', 'mark', 'param', 'unittest', 'expectedFailure'];

/** Takes out what only served marks that are now off, where the new text does without it too. */
export const withoutLeftovers = (lifted: string, after: string): string =>
  withoutIdleImports(withPlainRows(lifted, after), after);

/** `pytest.param(1, 2)` is the row `(1, 2)`. */
function withPlainRows(source: string, after: string): string {
  const rowsOf = (text: string): Mark[] => wrappedRows(text, nest(withoutComments(tokenize(text, PYTHON))));
  const kept = new Set(rowsOf(after).map(({ key }) => key));
  return withEdits(
    source,
    rowsOf(source).filter(({ key, text }) => text !== undefined && !kept.has(key)),
  );
}

/** A row has a plain text unless its wrapper still says something. */
const wrappedRows = (source: string, tokens: Token[]): Mark[] =>
  tokens.flatMap(({ text, inside, end }, at) => {
    if (!inside) return [];
    if (text !== '(' || tokens[at - 1]?.text !== 'param') return wrappedRows(source, inside);
    const members = membersOf(inside).filter((member) => spell(member) !== 'marks = [  )');
    const values = members.filter((member) => !/^\w+ = (?!=)/.test(sketch(member)));
    const written = source.slice(values[0]?.[0]?.start ?? end, values.at(-1)?.at(-1)?.end ?? end);
    const plain = values.length === 1 ? written : `(${written})`;
    return {
      start: tokens[at - (tokens[at - 2]?.text === '.' ? 3 : 1)]?.start ?? end,
      end,
      key: keyOf(...values.map(spell)),
      text: values.length === members.length ? plain : undefined,
    };
  });

/** A linter in the gate would reject them. */
function withoutIdleImports(source: string, after: string): string {
  const tolerated = idleImports(after);
  const idle = idleImports(source).filter((name) => !tolerated.includes(name));
  return source.replace(IMPORT, (statement, head: string, list: string, tail: string) => {
    const names = namesIn(list);
    const gone = names.filter((name) => idle.includes(name));
    if (gone.length === 0) return statement;
    return gone.length === names.length ? '' : head + gone.reduce(withoutName, list) + tail;
  });
}

function idleImports(source: string): string[] {
  const used = new Set(tokenize(source.replace(IMPORT, '$3'), PYTHON).map(({ text }) => text));
  const imported = [...source.matchAll(IMPORT)].flatMap(([, , list = '']) => namesIn(list));
  return imported.filter((name) => SERVES_MARKS.includes(name) && !used.has(name));
}

const namesIn = (list: string): string[] => list.replace(/#.*/g, '').match(/\w+(?: as \w+)?/g) ?? [];

const withoutName = (list: string, name: string): string =>
  list.replace(new RegExp(`^[ \\t]+${name},?[ \\t]*\\r?\\n|\\b${name}, *|,\\s*${name}\\b(?!,)`, 'm'), '');
