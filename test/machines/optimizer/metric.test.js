import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isImprovement, parseMetric } from '../../../machines/optimizer/metric.ts';

const finite = fc.double({ noNaN: true, noDefaultInfinity: true });

test('every finite number is read back exactly, whatever space is around it', () => {
  fc.assert(
    fc.property(finite, (value) => parseMetric(` ${value}\r`) === value),
    { seed: 1 },
  );
});

test.each(['', 'NaN', 'inf', 'Infinity', '1e999', '0x10', '1,5', '12 ms', '1.2.3'])('%j is not a metric', (text) => {
  expect(parseMetric(text)).toBeUndefined();
});

test('a value never improves on itself, and of two values at most one improves on the other', () => {
  const objective = { metric_direction: 'higher', min_delta: 0 };
  const isAsymmetric = (a, b) =>
    !isImprovement(objective, a, a) && !(isImprovement(objective, a, b) && isImprovement(objective, b, a));
  fc.assert(fc.property(finite, finite, isAsymmetric), { seed: 1 });
});

test('a gain of exactly min_delta counts, though floating point rounds it down', () => {
  const objective = { metric_direction: 'higher', min_delta: 0.1 };
  expect(isImprovement(objective, 0.2, 0.3)).toBe(true);
  expect(isImprovement(objective, 0.2, 0.2999999)).toBe(false);
});
