import { sketch, spell } from '../reading/part.ts';
import type { Token } from '../reading/tokens.ts';
import type { Span } from './region.ts';

export interface RustItem extends Span {
  /** Each spelled out, with those at the top of its body: `cfg ( test )`. */
  attributes: string[];
  /** Such as `fn` or `mod`. Empty for a macro call, a statement or a field. */
  keyword: string;
  name: string;
  tokens: Token[];
  body?: Token[];
}

const DECLARATION =
  /^(?:pub (?:\( )?)?(?:(?:default|const|async|unsafe|extern|"\w+") )*(fn|mod|impl|struct|enum|union|trait|type|const|static|use|macro_rules) (?:! |mut )?(\S*)/;
const ENDS_WITH_SEMICOLON = /^(type|const|static|use)$/;
const HEAD_LENGTH = 10;

/** Splits nested tokens into items, each with its attributes and doc comments. */
export function rustItems(tokens: Token[]): RustItem[] {
  const items: RustItem[] = [];
  let at = 0;
  while (at < tokens.length) {
    const attributes: string[] = [];
    let start: number | undefined;
    for (let token = tokens[at]; token; token = tokens[++at]) {
      if (token.kind === 'comment') start ??= /^\/(\/\/|\*\*)/.test(token.text) ? token.start : undefined;
      else if (token.text !== '#') break;
      else if (tokens[at + 1]?.text === '!') at += 2;
      else {
        start ??= token.start;
        attributes.push(attributeText(tokens[++at]));
      }
    }
    const [, keyword = '', name = ''] = DECLARATION.exec(sketch(tokens.slice(at, at + HEAD_LENGTH))) ?? [];
    const first = at;
    while (at < tokens.length && !endsItem(tokens, at++, keyword));
    const own = tokens.slice(first, at);
    const [head, last] = [own[0], own.at(-1)];
    if (!head || !last) break;
    const body = own.findLast(({ inside }) => inside)?.inside;
    attributes.push(...innerAttributes(body ?? []));
    items.push({ start: start ?? head.start, end: last.end, attributes, keyword, name, tokens: own, body });
  }
  return items;
}

export const innerAttributes = (body: Token[]): string[] =>
  body.filter((_, at) => body[at - 2]?.text === '#' && body[at - 1]?.text === '!').map(attributeText);

const attributeText = (group: Token | undefined): string => spell(group?.inside ?? []).replaceAll(' , )', ' )');

const endsItem = (tokens: Token[], at: number, keyword: string): boolean =>
  tokens[at]?.text === ';' ||
  (tokens[at]?.text === '{' && !ENDS_WITH_SEMICOLON.test(keyword) && tokens[at + 1]?.text !== ';');
