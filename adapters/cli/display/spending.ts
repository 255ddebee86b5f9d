import type { CampaignOverview, Spending } from '../../../index.ts';
import { counted } from '../../text/figures.ts';
import { moneyText, partialNote } from '../../text/money.ts';
import { inColumns, inline, tokenCount } from './words.ts';

const MARGIN = ' '.repeat('Spent:    '.length);

/** Tokens, and money where any is known. */
export const totalsOf = ({ tokens, spend }: Pick<CampaignOverview, 'tokens' | 'spend'>): string[] =>
  [tokensOf({ calls: spend.calls, tokens: Math.max(tokens, spend.tokens) }), moneyText(spend)].filter(Boolean);

/** No call takes no tokens, so a sum of none is a program that does not count them. */
const tokensOf = ({ calls, tokens }: Pick<Spending, 'calls' | 'tokens'>): string =>
  calls > 0 && tokens === 0 ? 'no tokens reported' : tokenCount(tokens);

/** The total, then a row for each model. */
export function spentLines(
  overview: Pick<CampaignOverview, 'calls' | 'tokens' | 'spend'>,
  what = 'unit call',
): string[] {
  const { calls, tokens, spend } = overview;
  if (calls + tokens + spend.calls === 0) return [];
  const rows = spend.models
    .toSorted((a, b) => b.tokens - a.tokens)
    .map((each) => [inline(each.model, 60), counted(each.calls, 'call'), tokensOf(each), moneyText(each)]);
  return [
    `Spent:    ${[counted(calls, what), ...totalsOf(overview)].join(', ')}`,
    ...[...inColumns(rows, 1), partialNote(spend)].filter(Boolean).map((line) => `${MARGIN}${line}`),
  ];
}
