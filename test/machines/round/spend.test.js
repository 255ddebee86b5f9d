import fc from 'fast-check';
import { expect, test } from 'vitest';
import { moneyText } from '../../../adapters/text/money.ts';
import { moneyFor, NO_SPENDING, withCall } from '../../../machines/round/spend.ts';

const USAGE = { input: 1_000_000, cacheRead: 0, cacheWrite: 0, output: 500_000 };
const CACHED = { ...USAGE, cacheRead: 2_000_000 };
const PRICE = { input: 2, output: 10 };

test.each([
  ['no price', USAGE, undefined, {}],
  ['no usage', undefined, PRICE, {}],
  ['no tokens reported', { ...USAGE, input: 0, output: 0 }, PRICE, {}],
  ['a price', USAGE, PRICE, { dollars: 7 }],
  ['a price of nothing', USAGE, { input: 0, output: 0 }, { dollars: 0 }],
  ['a price for the cache', CACHED, { ...PRICE, cacheRead: 0.5 }, { dollars: 8 }],
  ['no price for the cache', CACHED, PRICE, { dollars: 7, isPartial: true }],
  ["the program's figure", { ...USAGE, dollars: 3 }, undefined, { dollars: 3 }],
  ['a figure and a price', { ...USAGE, dollars: 3 }, PRICE, { dollars: 7 }],
  ['a figure and part of a price', { ...CACHED, dollars: 3 }, PRICE, { dollars: 3 }],
])('the money of a call with %s', (_, usage, price, money) => expect(moneyFor(usage, price)).toEqual(money));

test.each([
  [null, 1, ''],
  [0, 0, '$0.00'],
  [0.00042, 0, '$0.00042'],
  [0.05, 0, '$0.05'],
  [1234.5, 2, 'at least $1,234.50'],
])('%s dollars with %i calls unpriced reads %j', (dollars, unpriced, text) =>
  expect(moneyText({ dollars, unpriced })).toBe(text),
);

test('the models add up to the total, which is whole only if every call had a price', () => {
  const dollars = fc.option(fc.nat(9), { nil: undefined });
  const calls = fc.array(fc.record({ model: fc.constantFrom('a', 'b', '__proto__'), tokens: fc.nat(), dollars }));
  const property = fc.property(calls, (costs) => {
    const spend = costs.reduce(withCall, NO_SPENDING);
    for (const key of ['calls', 'tokens', 'dollars', 'unpriced'])
      expect(spend.models.reduce((sum, each) => sum + each[key], 0)).toBe(spend[key] ?? 0);
    expect(spend.unpriced).toBe(costs.filter((cost) => cost.dollars === undefined).length);
    expect(spend.dollars === null).toBe(spend.unpriced === costs.length);
  });
  fc.assert(property, { seed: 16 });
});
