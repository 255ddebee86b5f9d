import { spell } from '../reading/part.ts';
import { syntaxOf } from '../reading/syntax.ts';
import { nest, type Token, tokenize, withoutComments } from '../reading/tokens.ts';
import type { Region } from './region.ts';

/** Finds the blocks whose header starts with `keyword` and is spelled as `header`. */
export const testBlocks =
  (keyword: string, header: RegExp, probe: string) =>
  (source: string, path: string): Region[] => {
    const blocksIn = (tokens: Token[]): Region[] => {
      const regions: Region[] = [];
      for (let at = 0; at < tokens.length; at++) {
        const { text, start, inside = [] } = tokens[at] as Token;
        const length = text === keyword ? tokens.slice(at, at + 3).findIndex((token) => token.text === '{') : -1;
        const block = tokens[at + length];
        if (length < 0 || !block || !header.test(spell(tokens.slice(at, at + length)))) {
          regions.push(...blocksIn(inside));
          continue;
        }
        const name = spell(tokens.slice(at, at + length));
        const title = `the block \`${source.slice(start, block.start).trim()}\``;
        const test = { start, end: block.end, title, name, code: source.slice(start, block.end), terms: '' };
        // An empty block, since attributes or an `else` may belong to it.
        const standIn = keyword === 'test' ? '' : `${source.slice(start, block.start)}{}`;
        regions.push({ start, end: block.end, place: '', tests: [test], standIn, probe });
        at += length;
      }
      return regions;
    };
    return blocksIn(nest(withoutComments(tokenize(source, syntaxOf(path)))));
  };
