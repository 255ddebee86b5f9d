import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkPlan } from '../../../machines/commander/plan-checks.ts';
import { changesBetween, editedPlan } from '../../../machines/commander/plan-edit.ts';
import { planDefaults } from '../../../machines/commander/plan-identity.ts';
import { phaseOf, planOf } from '../../support/arithmetic.js';

const checked = (phases, rest) => checkPlan(planOf(phases, rest)).plan;
const [double, triple] = [phaseOf('double'), phaseOf('triple', ['a', 'b'])];
const part = { ...triple, id: 'part', objective: 'A first step.', fitness: 'sh test/part.sh' };
const annotated = {
  ...triple,
  objective: `${triple.objective}\n\nNote from the commander: mind the sign.`,
  lineages: [{ id: 'a', brief: 'As the commander would.' }, triple.lineages[1]],
};
const versions = {
  last: checked([double, triple]),
  inForce: checked([double, part, annotated]),
  committed: 1,
  defaults: planDefaults(),
};
const changesBy = (phases, rest) => changesBetween(versions.inForce, editedPlan(versions, checked(phases, rest)));

test("the user's own file and the plan in force are both no edit", () => {
  expect(changesBy([double, triple])).toEqual([]);
  expect(changesBy([double, part, annotated])).toEqual([]);
});

test("the CMDR's parts and notes stay, and follow their phase, until its objective changes", () => {
  expect(changesBy([double, { ...triple, fitness: 'true' }])).toEqual(['fitness of phase triple']);
  expect(changesBy([double, { ...triple, owns: ['src/**'] }])).toEqual(['owns of phase part', 'owns of phase triple']);
  expect(changesBy([double, { ...triple, objective: 'Other.' }])).toEqual([
    'phase part removed',
    'objective of phase triple',
  ]);
});

test.each(['name', 'mission', 'folder'])('another %s is another campaign', (key) => {
  expect(() => changesBy([double, triple], { [key]: 'other' })).toThrow(`With another "${key}"`);
});

test('whatever is added, removed or reordered, the committed phases come first and as they were, or it is refused', () => {
  const pool = [double, triple, phaseOf('quadruple'), phaseOf('keep')];
  const property = fc.property(fc.shuffledSubarray(pool, { minLength: 1 }), fc.nat(2), (phases, committed) => {
    const edit = () => editedPlan({ ...versions, committed }, checked(phases));
    if (committed > 0 && !phases.includes(double)) return void expect(edit).toThrow('Phase "double" is committed');
    const ids = edit().phases.map(({ id }) => id);
    expect(edit().phases.slice(0, committed)).toEqual(versions.inForce.phases.slice(0, committed));
    expect(ids.filter((id) => id !== 'part').toSorted()).toEqual(phases.map(({ id }) => id).toSorted());
    expect(new Set(ids).size).toBe(ids.length);
  });
  fc.assert(property, { seed: 1 });
});
