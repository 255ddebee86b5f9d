import fc from 'fast-check';
import { expect, test } from 'vitest';
import { planSchema } from '../../../machines/commander/plan.ts';
import { isSamePlan, planDefaults } from '../../../machines/commander/plan-identity.ts';
import { phaseOf, planOf } from '../../support/arithmetic.js';

const stored = (value) => JSON.parse(JSON.stringify(value));
const defaults = planDefaults();
const optional = (shape) => fc.record(shape, { requiredKeys: [] });
const paths = fc.subarray(['a', 'b']);
const written = fc
  .tuple(
    fc.array(optional({ expect: fc.constantFrom(1, 2), protects: paths, advisors: fc.boolean() }), {
      minLength: 1,
      maxLength: 2,
    }),
    optional({
      setup: fc.constantFrom('make', 'true'),
      limits: optional({ repairs: fc.constantFrom(0, 3), calls: fc.constant(50) }),
      sandbox: optional({ readable: paths }),
    }),
  )
  .map(([phases, rest]) =>
    planOf(
      phases.map((phase) => phaseOf('double', ['direct'], phase)),
      rest,
    ),
  );

test('within one release, two plans are the same exactly when they mean the same', () => {
  const pairs = fc.tuple(written, written, fc.constantFrom('phases', 'setup', 'limits', 'sandbox'));
  fc.assert(
    fc.property(pairs, ([first, other, key]) => {
      const [a, b] = [first, { ...first, [key]: other[key] }].map((plan) => planSchema.parse(plan));
      expect(isSamePlan(stored(a), b, stored(defaults))).toBe(JSON.stringify(a) === JSON.stringify(b));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('a later release with new keys takes the same plan for the same, unless the user sets one', () => {
  const withKeys = (plan, env, phases) => ({
    ...plan,
    include: [],
    review: { rounds: 2 },
    sandbox: { ...plan.sandbox, env },
    phases,
  });
  const later = withKeys(defaults, [], { ...defaults.phases, probes: 5 });
  fc.assert(
    fc.property(written, (input) => {
      const plan = planSchema.parse(input);
      const isSame = (env, probes) =>
        isSamePlan(
          stored(plan),
          withKeys(
            plan,
            env,
            plan.phases.map((phase) => ({ ...phase, probes })),
          ),
          stored(defaults),
          later,
        );
      expect([isSame([], 5), isSame(['TOKEN'], 5), isSame([], 4)]).toEqual([true, false, false]);
    }),
    { seed: 2 },
  );
});

test('a default that a later release changes makes no difference, whether the key was left out or written', () => {
  const later = { ...defaults, limits: { ...defaults.limits, repairs: 5 } };
  const withRepairs = (repairs) => planSchema.parse(planOf(undefined, { limits: { repairs } }));
  const isSame = (before, now) => isSamePlan(stored(withRepairs(before)), withRepairs(now), stored(defaults), later);

  expect([isSame(3, 5), isSame(3, 3), isSame(3, 4), isSame(2, 5)]).toEqual([true, true, false, false]);
});
