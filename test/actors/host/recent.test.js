import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createRecent } from '../../../actors/host/recent.ts';

test('those who ask at once share one computation, and a failure is tried again', async () => {
  const recent = createRecent();
  let runs = 0;
  const ask = () => recent(['a'], async () => (++runs === 1 ? Promise.reject(new Error('first')) : runs));
  expect((await Promise.allSettled([ask(), ask()])).map(({ status }) => status)).toEqual(['rejected', 'rejected']);
  expect(await Promise.all([ask(), ask()])).toEqual([2, 2]);
});

test('a result is kept while it and those asked for since fit the capacity, and no longer', async () => {
  const asked = fc.array(fc.integer({ min: 1, max: 12 }), { maxLength: 40 });
  const property = fc.asyncProperty(asked, async (weights) => {
    const recent = createRecent(10, (weight) => weight);
    let kept = [];
    for (const weight of weights) {
      let wasComputed = false;
      const compute = async () => {
        wasComputed = true;
        return weight;
      };
      expect([await recent([weight], compute), wasComputed]).toEqual([weight, !kept.includes(weight)]);
      kept = [...kept.filter((each) => each !== weight), weight];
      while (kept.reduce((sum, each) => sum + each, 0) > 10) kept.shift();
    }
  });
  await fc.assert(property, { seed: 1 });
});
