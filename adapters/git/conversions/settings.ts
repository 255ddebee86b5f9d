import type { CheckoutReader } from '../checkout-reader.ts';
import type { GitConfig } from '../config.ts';
import { type Filter, readFilters } from '../filters.ts';
import { readObjects } from '../objects.ts';
import type { PrivateStore } from '../private-store.ts';
import type { RawPath } from '../raw-path.ts';
import { listTree } from '../tree-entries.ts';

/** What can differ between a file and its stored form. With `crlf-to-lf`, files are laid out as they are stored. */
export type Reach = 'nothing' | 'crlf-to-lf' | 'anything';

export interface ConversionSettings {
  reach: Reach;
  /** `core.autocrlf` and `core.eol`. */
  lineEndings: GitConfig;
  filters: Filter[];
  /** Outranked by `.gitattributes`. */
  globalAttributes: RawPath;
  /** Outranks `.gitattributes`. */
  localAttributes: RawPath;
  lfsStores: string[];
}

export const isAttributesFile = ({ path }: { path: RawPath }): boolean => /(^|\/)\.gitattributes$/.test(path);

export function reachOf(attributes: string): Reach {
  const rules = attributes.replace(/^\s*#.*/gm, '');
  if (/\s(filter=|ident\b|working-tree-encoding=|eol=crlf)/.test(rules)) return 'anything';
  return /\s(text|eol|crlf)\b/.test(rules) ? 'crlf-to-lf' : 'nothing';
}

type Known = Pick<ConversionSettings, 'globalAttributes' | 'localAttributes' | 'lfsStores'>;

/** `trees` are the base's and its submodules'. */
export async function readConversionSettings(
  vault: PrivateStore,
  checkout: CheckoutReader,
  trees: string[],
  known: Known,
): Promise<ConversionSettings> {
  const [autocrlf, eol, filters, ...listings] = await Promise.all([
    checkout
      .probe('config', '--type=bool-or-str', 'core.autocrlf')
      .then((value) => value.trim().toLowerCase() || 'false'),
    checkout.probe('config', 'core.eol').then((value) => value.trim().toLowerCase() || 'native'),
    readFilters(checkout),
    ...trees.map((tree) => listTree(vault, tree)),
  ]);
  const ids = listings
    .flat()
    .filter(isAttributesFile)
    .map(({ id }) => id);
  const tracked = ids.length > 0 ? await readObjects(vault, ids) : [];
  const implied = { true: '* eol=crlf', input: '* text' }[autocrlf] ?? '';
  const texts = [
    implied,
    known.globalAttributes,
    known.localAttributes,
    ...tracked.map(({ body }) => Buffer.from(body)),
  ];
  const reach = reachOf(texts.join('\n'));
  return {
    ...known,
    reach: reach === 'crlf-to-lf' && eol === 'crlf' ? 'anything' : reach,
    lineEndings: [
      ['core.autocrlf', autocrlf],
      ['core.eol', eol],
    ],
    filters,
  };
}
