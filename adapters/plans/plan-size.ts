import { CST, isAlias, isCollection, isPair, Lexer } from 'yaml';

/** Each is above what 500 phases of 32 lineages need. */
export const MOST = { bytes: 2 * 2 ** 20, keys: 50_000, values: 150_000, aliases: 2000, depth: 32 } as const;

const tooMany = (most: number, what: string): string =>
  `the plan has more than ${most.toLocaleString('en')} ${what}, which is the limit. Check that this is a plan, or split it into several campaigns.`;

const EXCESS = {
  keys: tooMany(MOST.keys, 'keys'),
  values: tooMany(MOST.values, 'keys and values'),
  aliases: tooMany(MOST.aliases, 'anchors and aliases'),
  bytes: tooMany(MOST.bytes, 'characters of text'),
  depth: `the plan is nested more than ${MOST.depth} deep, or contains itself. Check its brackets, indentation and aliases.`,
};

/** The limit that a file passes, by its tokens alone, since parsing costs ten times as much. */
export function excessOfText(text: string): string | undefined {
  const seen = { keys: 0, values: 0, aliases: 0 };
  let [brackets, dashes] = [0, 0];
  let isScalarText = false;
  for (const lexeme of new Lexer().lex(text)) {
    const type: CST.TokenType | null = isScalarText ? null : CST.tokenType(lexeme);
    isScalarText = type === 'scalar';
    if (type === 'map-value-ind') seen.keys++;
    else if (type === 'alias' || type === 'anchor') seen.aliases++;
    else if (type === 'flow-map-start' || type === 'flow-seq-start') brackets++;
    else if (type === 'flow-map-end' || type === 'flow-seq-end') brackets = Math.max(brackets - 1, 0);
    else if (type === 'seq-item-ind' || type === 'explicit-key-ind') dashes++;
    else if (type === 'newline') dashes = 0;
    // A value takes a token of its own, and at most one more for the comma or dash beside it.
    if (type && !['space', 'newline', 'comment', 'map-value-ind'].includes(type)) seen.values += 0.5;
    if (brackets + dashes > MOST.depth) return EXCESS.depth;
    for (const what of ['keys', 'values', 'aliases'] as const) if (seen[what] > MOST[what]) return EXCESS[what];
  }
  return undefined;
}

/** The limit that a parsed file passes once its aliases are written out. */
export function excessOfNodes(root: unknown): string | undefined {
  const anchored = new Map<string, number>();
  function sizeOf(node: unknown, depth: number): number {
    if (isAlias(node)) return anchored.get(node.source) ?? 1;
    if (isPair(node)) return sizeOf(node.key, depth) + sizeOf(node.value, depth);
    if (!isCollection(node)) return 1;
    if (depth > MOST.depth) return Number.POSITIVE_INFINITY;
    // Until it is whole, an alias to it is a loop.
    if (node.anchor) anchored.set(node.anchor, Number.POSITIVE_INFINITY);
    const size = node.items.reduce((sum: number, item) => sum + sizeOf(item, depth + 1), 1);
    if (node.anchor) anchored.set(node.anchor, size);
    return size;
  }
  const size = sizeOf(root, 0);
  if (size <= MOST.values) return undefined;
  return Number.isFinite(size) ? EXCESS.values : EXCESS.depth;
}

/** The limit that a plan passes as data. It looks at no more than the limits allow. */
export function excessOfValue(plan: unknown): string | undefined {
  const seen = { keys: 0, values: 0, bytes: 0 };
  function walk(value: unknown, depth: number): string | undefined {
    if (depth > MOST.depth) return EXCESS.depth;
    if (typeof value === 'string') seen.bytes += value.length;
    seen.values++;
    const isMap = typeof value === 'object' && value !== null && !Array.isArray(value);
    const items: unknown[] = isMap ? Object.values(value) : Array.isArray(value) ? value : [];
    if (isMap) seen.keys += items.length;
    for (const what of ['keys', 'values', 'bytes'] as const) if (seen[what] > MOST[what]) return EXCESS[what];
    for (const item of items) {
      const excess = walk(item, depth + 1);
      if (excess) return excess;
    }
    return undefined;
  }
  return walk(plan, 0);
}
