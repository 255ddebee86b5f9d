import type { Price, Usage } from './usage.ts';

/** What one call cost, as far as that is known. */
export interface CallCost {
  model: string;
  /** All input and output tokens, less cache reads. */
  tokens: number;
  usage?: Usage;
  /** Missing where no price is known. */
  dollars?: number;
  /** Some of its tokens are of a kind that has no price. */
  isPartial?: true;
}

export interface Amount {
  calls: number;
  tokens: number;
  /** Null where no call has a known cost. */
  dollars: number | null;
  /** The calls whose cost is wholly or partly missing from `dollars`. */
  unpriced: number;
}

export interface ModelSpend extends Amount {
  model: string;
}

/** Every paid call of a campaign, by model and in total. */
export interface Spending extends Amount {
  models: ModelSpend[];
}

const NOTHING: Amount = { calls: 0, tokens: 0, dollars: null, unpriced: 0 };

export const NO_SPENDING: Spending = { ...NOTHING, models: [] };

const KINDS = ['input', 'cacheRead', 'cacheWrite', 'output'] as const;

/** The user's price comes before the program's figure. Tokens that neither covers are left out, never estimated. */
export function moneyFor(usage: Usage | undefined, price: Price | undefined): Pick<CallCost, 'dollars' | 'isPartial'> {
  const used = KINDS.filter((kind) => (usage?.[kind] ?? 0) > 0);
  const isCovered = used.every((kind) => price?.[kind] !== undefined);
  if (usage?.dollars !== undefined && !(isCovered && used.length > 0)) return { dollars: usage.dollars };
  if (!usage || !price || used.length === 0) return {};
  const dollars = used.reduce((sum, kind) => sum + usage[kind] * (price[kind] ?? 0), 0) / 1_000_000;
  return isCovered ? { dollars } : { dollars, isPartial: true };
}

export function withCall(spending: Spending, cost: CallCost): Spending {
  const { models } = spending;
  const known = models.find(({ model }) => model === cost.model);
  const own = { model: cost.model, ...plus(known ?? NOTHING, cost) };
  return { ...plus(spending, cost), models: known ? models.with(models.indexOf(known), own) : [...models, own] };
}

const plus = (sum: Amount, { tokens, dollars, isPartial }: CallCost): Amount => ({
  calls: sum.calls + 1,
  tokens: sum.tokens + tokens,
  dollars: dollars === undefined ? sum.dollars : (sum.dollars ?? 0) + dollars,
  unpriced: sum.unpriced + (dollars === undefined || isPartial ? 1 : 0),
});
