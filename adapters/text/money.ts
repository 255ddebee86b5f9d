import type { Amount } from '../../machines/round/spend.ts';
import { grouped } from './figures.ts';

/** Such as `$1.20`, or `at least $1.20` where some calls have no known cost. Empty where none has. */
export function moneyText({ dollars, unpriced }: Pick<Amount, 'dollars' | 'unpriced'>): string {
  if (dollars === null) return '';
  // A small sum must not look like nothing.
  const decimals = dollars > 0 && dollars < 0.1 ? Math.min(1 - Math.floor(Math.log10(dollars)), 8) : 2;
  const [whole, fraction = ''] = dollars.toFixed(decimals).split('.');
  return `${unpriced > 0 ? 'at least ' : ''}$${grouped(Number(whole))}.${fraction.replace(/(?<=\d\d)0+$/, '')}`;
}

/** Why a total is only a lower bound. Empty where it is whole, or there is none. */
export const partialNote = ({ calls, dollars, unpriced }: Amount): string =>
  dollars === null || unpriced === 0
    ? ''
    : `The sum is partial: the full cost of ${grouped(unpriced)} of ${grouped(calls)} calls is not known.`;
