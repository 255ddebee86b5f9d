import type { Token } from './tokens.ts';

/** A token or a group, less what a formatter may change. Parts form items: statements, rows and arguments. */
export interface Part extends Pick<Token, 'kind' | 'text' | 'indent'> {
  /** What sets it off from the item before. Without one, it goes on with that item. */
  opens?: 'comma' | 'statement';
  inside?: Part[];
  /** Those of the item that it opens, each an item. */
  decorators?: Part[];
}

/** The text of the group that holds an indented block. */
export const INDENTED = '⇥';

export function itemsOf(parts: Part[]): Part[][] {
  const items: Part[][] = [];
  for (const part of parts) {
    const item = items.at(-1);
    if (item && !part.opens) item.push(part);
    else items.push([part]);
  }
  return items;
}

/** An item on one line, with each group as its opening bracket: `t . Skip (`. */
export const sketch = (item: Pick<Part, 'text'>[]): string => item.map(({ text }) => text).join(' ');

/** The same with what the groups hold: `exit ( 0 )`. Every group ends with `)`. */
export const spell = (item: Pick<Token, 'text'>[]): string =>
  item
    .map(({ text, inside }: Pick<Part, 'text' | 'inside'>) => (inside ? `${text} ${spell(inside)} )` : text))
    .join(' ');
