import { syntaxOf } from '../reading/syntax.ts';
import { tokenize, withoutComments, wordsOf } from '../reading/tokens.ts';
import type { Version } from './region.ts';

const IMPORTS = /^.*\b(?:import|require)\b(?: \([^)]*\)|.*)/gm;

/**
 * Whether a file may pass calls on to the `name` that is now in `home`. A call that it made before that one existed, as
 * `text.parse()` or `json.loads()`, is to something else, unless what it goes through now names `home`. So is a
 * method of a value, whatever that value is now called.
 */
export function forwards(old: Version, now: Version, name: string, home: string): boolean {
  const code = codeOf(now);
  if (code.some((text, at) => text === name && code[at + 1] === 'as')) return true;
  const known = qualifiersOf(codeOf(old), name);
  const separator = home.endsWith('.rs') ? '::' : '.';
  const aliases = code.filter((_, at) => code[at - 1] === 'as' && wordsOf(home).includes(code[at - 2] ?? ''));
  const toHome = [...wordsOf(home), ...aliases].map((module) => module + separator);
  const imported = separator === '.' ? wordsOf(now.source.match(IMPORTS)?.join('\n') ?? '') : [];
  const isModule = (qualifier: string): boolean =>
    qualifier.endsWith(separator) &&
    (separator === '::' || /^[A-Z]/.test(qualifier) || imported.includes(qualifier.slice(0, -1)));
  return qualifiersOf(code, name).some(
    (qualifier) => toHome.includes(qualifier) || (!known.includes(qualifier) && isModule(qualifier)),
  );
}

/** The tokens outside its tests. */
const codeOf = ({ path, source, regions }: Version): string[] =>
  withoutComments(tokenize(source, syntaxOf(path)))
    .filter((token) => !regions.some(({ start, end }) => start <= token.start && token.start < end))
    .map(({ text }) => text);

/** What leads up to each use, as `text.` or `numbers::`. */
const qualifiersOf = (code: string[], name: string): string[] =>
  code.flatMap((text, at) =>
    text === name && /^(\.|::)$/.test(code[at - 1] ?? '') ? code.slice(Math.max(at - 2, 0), at).join('') : [],
  );
