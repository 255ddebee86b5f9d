import { RUST } from '../reading/syntax.ts';
import { nest, type Token, tokenize, withoutComments } from '../reading/tokens.ts';
import { type RustItem, rustItems } from './rust-items.ts';

const CHECKING_MACRO = /^((debug_)?assert(_eq|_ne)?|panic|matches|unreachable)$/;

/** The names that items declare or import. */
export const namesOf = (items: RustItem[]): Set<string> =>
  new Set([...items.flatMap(({ keyword, name }) => (keyword === 'use' ? [] : name)), ...importsOf(items).keys()]);

/** For each imported name, a statement that imports it alone. */
export const importsOf = (items: RustItem[]): Map<string, string> =>
  new Map(
    items
      .filter(({ keyword }) => keyword === 'use')
      .flatMap(({ tokens }) => pathsOf(tokens.slice(tokens.findIndex(({ text }) => text === 'use') + 1, -1), ''))
      .map((path) => [/\w*$/.exec(path)?.[0] ?? '', `use ${path};`]),
  );

function pathsOf(tree: Token[], prefix: string): string[] {
  const paths: string[] = [];
  let path = prefix;
  for (const { text, inside } of withoutComments(tree)) {
    if (inside) paths.push(...pathsOf(inside, path));
    else if (text === ',') paths.push(path);
    path = inside || text === ',' ? prefix : path + (text === 'as' ? ' as ' : text);
  }
  return [...paths, path].filter((found) => /\w$/.test(found)).map((found) => found.replace(/::self\b/, ''));
}

/** The names that mean something else in a test than its reader would think. */
export const rustShadows = (source: string): string[] => shadowsIn(nest(tokenize(source, RUST)));

const shadowsIn = (tokens: Token[]): string[] =>
  rustItems(tokens).flatMap(({ keyword, name, attributes, body = [] }) => {
    if (keyword === 'macro_rules') return CHECKING_MACRO.test(name) ? name : [];
    if (keyword === 'fn') return attributes.includes('cfg ( not ( test ) )') ? name : [];
    return shadowsIn(body);
  });
