import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatPlan, readPlanFile, requirePlan } from '../../../adapters/plans/plan-file.ts';
import { phaseOf, planOf } from '../../support/arithmetic.js';
import { scratchFolder } from '../../support/scratch.js';

const SEEDED = { seed: 7, numRuns: 60 };
const PLAN = `name: sums
mission: Multiply at the café.
gate: npm test
phases:
  - id: double
    objective: |
      Double it.
      Keep the sign.
    owns: [src/double.js]
    fitness: node --test
    lineages:
      - { id: direct, brief: Multiply. }
  - id: triple
    objective: Triple it.
    needs: [double]
    owns: [src/triple.js]
    fitness: node --test
    lineages:
      - { id: direct, brief: Multiply. }
`;

function read(content) {
  const path = join(scratchFolder(), 'plan.yaml');
  writeFileSync(path, content);
  return readPlanFile(path);
}

test.each([
  ['a misspelt key', ['fitness:', 'fitnes:'], /plan\.yaml:10: .*fitnes is not a known key\. The nearest is "fitness"/],
  ['a cycle', ['    owns: [src/double', '    needs: [triple]\n$&'], /:9: .*cycle: double -> triple -> double/],
  ['an unknown need', ['[double]', '[duoble]'], /:15: .*"duoble", which is no phase\. The nearest is "double"/],
  ['a fleet', ['phases:', 'fleet: 3\n$&'], /:4: fleet cannot be set: a plan has no say in the fleet.*--models/],
  ['a model in a phase', ['    needs:', '    model: big\n$&'], /:15: phases\[1\]\.model cannot be set/],
  ['a grant', ['phases:', 'allow: [push]\n$&'], /:4: allow cannot be set: a plan grants nothing/],
  ['a slash in an id', ['id: triple', 'id: a/b'], /:13: phases\[1\]\.id .*no slash/],
  ['a repeated id', ['id: triple', 'id: Double'], /:13: .*repeats "Double"/],
  ['a repeated key', ['phases:', 'gate: make\n$&'], /:4: this is not valid YAML or JSON/],
  ['a missing gate', ['gate: npm test\n', ''], /gate is missing/],
  ['a time in words', ['phases:', 'limits: { window: soon }\n$&'], /:4: limits\.window must be a time/],
  ['a path outside the repository', ['src/triple.js', '../x'], /:16: .*inside the repository/],
  ['a tab as indentation', ['    needs', '\tneeds'], /:15: this is not valid YAML.*Indent with spaces/],
  ['a code fence', [/^/, '```yaml\n'], /:1: .*Remove the code fence/],
  ['a comment in slashes', [/^/, '// Mine\n'], /:1: .*starts with #/],
  ['a no-break space', ['name: ', 'name:\u00a0'], /:1: .*no-break space/],
  ['nothing in it', [PLAN, '# Later\n'], /:1: the file has no plan in it/],
  ['a negated command', ['npm test', '! grep -r TODO src'], /:3: YAML would drop the "!"/],
  ['an issue number', ['Triple it.', 'Fix #12 first.'], /:14: YAML would drop "#12 first."/],
])('a plan with %s is refused with its line and cause', (_, [from, to], message) => {
  expect(() => read(PLAN.replace(from, to))).toThrow(
    expect.objectContaining({ code: 'BAD_PLAN', message: expect.stringMatching(message) }),
  );
});

const lines = (count, lineOf) => Array.from({ length: count }, (_, index) => lineOf(index)).join('\n');

test.each([
  ['100,000 keys', () => lines(100_000, (n) => `k${n}: 1`), /more than 50,000 keys/],
  ['40,000 keys', () => PLAN + lines(40_000, (n) => `k${n}: 1`), /k0 is not a known key[\s\S]*39990 more/],
  ['a long list', () => `[${'1,'.repeat(500_000)}]`, /more than 150,000 keys and values/],
  ['deep brackets', () => '['.repeat(100_000), /nested more than 32 deep/],
  ['deep dashes', () => '- '.repeat(100_000), /nested more than 32 deep/],
  ['deep indentation', () => lines(1500, (n) => `${' '.repeat(n)}a:`), /nested more than 32 deep/],
  [
    'merges that multiply',
    () => `a0: &a0 {b: 1}\n${lines(40, (n) => `a${n + 1}: &a${n + 1} {<<: [*a${n}, *a${n}]}`)}`,
    /150,000/,
  ],
  ['an alias to itself', () => 'a: &a [*a]', /contains itself/],
])('a file with %s is refused quickly', (_, content, message) => {
  const began = process.cpuUsage();
  expect(() => read(content())).toThrow(message);
  expect(process.cpuUsage(began).user / 1e6).toBeLessThan(10);
});

test('a plan from a program has the same limits, and the largest plan is within them', () => {
  const loop = planOf();
  loop.phases.push(loop);
  expect(() => requirePlan(loop)).toThrow(/contains itself/);
  expect(() => requirePlan({ phases: new Array(1e9) })).toThrow(/150,000/);
  const lineages = Array.from({ length: 32 }, (_, n) => `l${n}`);
  const plan = requirePlan(planOf(Array.from({ length: 500 }, (_, n) => phaseOf(`p${n}`, lineages))));
  expect(read(formatPlan(plan)).phases).toHaveLength(500);
});

test('a byte-order mark, CRLF or JSON gives the same plan', () => {
  const plan = read(PLAN);
  expect(read(`\ufeff${PLAN.replaceAll('\n', '\r\n')}`)).toEqual(plan);
  expect(read(JSON.stringify(plan, null, '\t'))).toEqual(plan);
});

test('a file in another encoding is refused, not misread', () => {
  expect(() => read(Buffer.from(PLAN, 'latin1'))).toThrow(/not UTF-8 text, from line 2/);
});

test('a formatted plan reads back as it was, whatever its text', () => {
  const text = fc.string({ unit: fc.constantFrom(...'a é:#-"\'\n*{|'), minLength: 1, maxLength: 150 });
  const property = fc.property(text, (words) => {
    const plan = requirePlan(planOf([phaseOf('double', ['a'], { fitness: `x${words}` })], { mission: `${words}x` }));
    expect(read(formatPlan(plan))).toEqual(plan);
  });
  fc.assert(property, SEEDED);
});

test('every spelling of a time gives the same seconds', () => {
  const property = fc.property(fc.nat(99), fc.nat(99), fc.integer({ min: 1, max: 99 }), (h, m, s) => {
    const seconds = h * 3600 + m * 60 + s;
    for (const window of [seconds, `${seconds}`, `${seconds}s`, `${h}h${m}m${s}s`, ` ${h}H ${m} min ${s} `])
      expect(requirePlan(planOf(undefined, { limits: { window } })).limits.window).toBe(seconds);
  });
  fc.assert(property, SEEDED);
});

test('phases run after what they need, and in their written order where that is allowed', () => {
  const graphs = fc.array(fc.record({ needs: fc.array(fc.nat(), { maxLength: 3 }), position: fc.nat() }), {
    minLength: 1,
    maxLength: 8,
  });
  const property = fc.property(graphs, (graph) => {
    const phases = graph.map(({ needs }, index) =>
      phaseOf(`p${index}`, ['a'], { needs: index === 0 ? [] : needs.map((need) => `p${need % index}`) }),
    );
    const ids = (list) => list.map(({ id }) => id);
    expect(ids(requirePlan(planOf(phases)).phases)).toEqual(ids(phases));

    const position = ({ id }) => graph[id.slice(1)].position;
    const order = ids(requirePlan(planOf(phases.toSorted((a, b) => position(a) - position(b)))).phases);
    expect(order.toSorted()).toEqual(ids(phases));
    for (const { id, needs } of phases)
      for (const need of needs) expect(order.indexOf(need)).toBeLessThan(order.indexOf(id));
  });
  fc.assert(property, SEEDED);
});
