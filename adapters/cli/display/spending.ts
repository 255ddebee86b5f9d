import type { CampaignOverview } from '../../../index.ts';
import { counted } from '../../text/figures.ts';
import { moneyText, partialNote } from '../../text/money.ts';
import { inColumns, inline, tokenCount } from './words.ts';

const MARGIN = ' '.repeat('Spent:    '.length);

/** Tokens, and money where any is known. */
export const totalsOf = ({ tokens, spend }: CampaignOverview): string[] =>
  [tokenCount(Math.max(tokens, spend.tokens)), moneyText(spend)].filter(Boolean);

/** The total, then a row for each model. */
export function spentLines(overview: CampaignOverview): string[] {
  const { calls, tokens, spend } = overview;
  if (calls + tokens + spend.calls === 0) return [];
  const rows = spend.models
    .toSorted((a, b) => b.tokens - a.tokens)
    .map((each) => [
      inline(each.model, 60),
      counted(each.calls, 'call'),
      each.tokens > 0 ? tokenCount(each.tokens) : 'no tokens reported',
      moneyText(each),
    ]);
  return [
    `Spent:    ${[counted(calls, 'unit call'), ...totalsOf(overview)].join(', ')}`,
    ...[...inColumns(rows, 1), partialNote(spend)].filter(Boolean).map((line) => `${MARGIN}${line}`),
  ];
}
