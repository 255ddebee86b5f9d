import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { behavioursOf, rankCandidates } from '../../../machines/selection/rank-candidates.ts';
import { binaryPatchOf, patchOf } from './patches.js';

const REAL = 'export function add(a, b) {\n  const sum = a + b;\n  return sum;\n}';
const BUG = 'export const add = (a, b) => Math.abs(a) + b;';
const SPECIAL_CASE = 'export const add = (a, b) => (a === -1 ? 0 : Math.abs(a) + b);';

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const rankPatches = (...patches) => rankCandidates(patches.map((patch) => ({ patch })));
const rankOutputs = (...all) => rankCandidates(all.map((outputs) => ({ patch: patchOf(REAL), outputs })));
const words = times(500, (index) => `word${index}`).join(' ');

test('no candidate and one candidate are in order', () => {
  expect(rankCandidates([])).toEqual([]);
  expect(rankPatches('')).toEqual([0]);
});

describe('without probes', () => {
  test('nine real repairs that differ in a comment beat a short special case, which comes second', () => {
    const repairs = [SPECIAL_CASE, ...times(9, (unit) => `${REAL}\n// ${unit}`)];
    expect(rankPatches(...repairs.map((code) => patchOf(code, { removed: BUG })))).toEqual([
      1, 0, 2, 3, 4, 5, 6, 7, 8, 9,
    ]);
  });

  test('a special case on top of the real repair loses too, even where all share a long change', () => {
    const repairs = times(10, (unit) => REAL.replaceAll('sum', `sum${unit}`));
    repairs[0] += '\nif (a === -1) return 0;';
    expect(rankPatches(...repairs.map((code) => patchOf(`${words}\n${code}`)))[0]).not.toBe(0);
  });

  test('identical patches each count, be they the shorter or the longer', () => {
    expect(rankPatches(patchOf(BUG), patchOf(REAL), patchOf(REAL))).toEqual([1, 0, 2]);
    expect(rankPatches(patchOf(REAL), patchOf(BUG), patchOf(BUG))).toEqual([1, 0, 2]);
    expect(rankPatches(binaryPatchOf('aaa'), binaryPatchOf('bbb'), binaryPatchOf('bbb'))).toEqual([1, 0, 2]);
  });

  test('after the most central come those least like the ones before', () => {
    const codes = ['a b c d e', 'a b c d e', 'a b c d f', 'x y z'];
    expect(rankPatches(...codes.map((code) => patchOf(code)))).toEqual([0, 3, 2, 1]);
  });

  test.each([
    ['tests', patchOf(words, { path: 'test/add.test.js' })],
    ['comments', patchOf(`/* ${words} */`)],
    ['context', patchOf('', { context: words })],
  ])('shared %s do not outvote shared code', (_, padding) => {
    const padded = [patchOf(BUG) + padding, patchOf(SPECIAL_CASE) + padding];
    expect(rankPatches(...padded, ...times(3, () => patchOf(REAL)))[0]).toBe(2);
  });

  test('patches of tests alone are compared by their tests', () => {
    const harnesses = [BUG, REAL, REAL].map((code) => patchOf(code, { path: 'test/add.test.js' }));
    expect(rankPatches(...harnesses)).toEqual([1, 0, 2]);
  });
});

describe('with probes', () => {
  test('a lone dissent on one probe comes before more wordings on another', () => {
    const outputs = times(10, (unit) => [`wording ${unit % 5}`, unit === 6 ? '-6' : '6']);
    expect(rankOutputs(...outputs).indexOf(6)).toBe(2);
  });

  test('a lone behaviour comes before the second of the common one', () => {
    expect(rankOutputs(...times(10, (unit) => [unit === 3 ? '-3' : '3'])).slice(0, 2)).toEqual([0, 3]);
  });

  test('agreement of outputs comes before agreement of code', () => {
    const copies = times(2, () => ({ patch: patchOf(BUG), outputs: ['5'] }));
    const own = times(3, (unit) => ({ patch: patchOf(`way${unit}`), outputs: ['-3'] }));
    expect(rankCandidates([...copies, ...own]).slice(0, 2)).toEqual([2, 0]);
  });

  test('a candidate that sides with most on each probe wins, though none behaves like it', () => {
    expect(rankOutputs(['x', 'b', 'c'], ['a', 'x', 'c'], ['a', 'b', 'x'], ['a', 'b', 'c'])[0]).toBe(3);
  });

  test('failures agree with nothing, and take one place among the leaders', () => {
    expect(rankOutputs([null], [null], [null], ['a'], ['b'])).toEqual([3, 4, 0, 1, 2]);
  });

  test('a missing output is a failure, and an empty one is not', () => {
    const all = [undefined, ['a'], [], ['a', null], [null], [''], [null, 'a'], ['null']];
    expect(behavioursOf(all.map((outputs) => ({ outputs })))).toEqual([[0, 2, 4], [1, 3], [5], [6], [7]]);
  });
});

describe('for any fleet', () => {
  const code = fc.array(fc.constantFrom(...'abcdef()+\n'), { minLength: 1 }).map((tokens) => tokens.join(' '));
  const outputs = fc.option(fc.array(fc.constantFrom('', '1', '2', null), { maxLength: 3 }), { nil: undefined });
  const fleets = fc.array(fc.record({ patch: code.map((text) => patchOf(text)), outputs }), { maxLength: 10 });
  const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 1, numRuns: 300 });

  test('every index comes once, the same way each time, whatever the text', () => {
    const pieces = ['\n', '\r\n', '\n+', '\n-', '\n@@ -1 +1,3 @@', '\ndiff --git ', '\n+++ b/a.js', '/*', '"', '\\'];
    const noise = fc.array(fc.oneof(fc.constantFrom(...pieces), fc.string16bits())).map((parts) => parts.join(''));
    holds(fc.array(fc.record({ patch: noise, outputs })), (fleet) => {
      const before = structuredClone(fleet);
      const order = rankCandidates(fleet);
      expect(order.toSorted((a, b) => a - b)).toEqual([...fleet.keys()]);
      expect(rankCandidates(fleet)).toEqual(order);
      expect(fleet).toEqual(before);
    });
  });

  test('one candidate of each behaviour comes first', () => {
    holds(fleets, (fleet) => {
      const groups = behavioursOf(fleet);
      const leaders = rankCandidates(fleet).slice(0, groups.length);
      for (const group of groups) expect(group.filter((index) => leaders.includes(index))).toHaveLength(1);
    });
  });

  test('where ties are only between copies, the order of the input changes nothing', () => {
    // Each takes a different number of words from one list, which leaves no two equally central.
    const lengths = fc.shuffledSubarray([2, 7, 19, 43, 101, 211, 499]);
    const fleetOf = (sizes, printed) =>
      sizes.map((size, index) => ({ patch: patchOf(words.split(' ', size).join(' ')), outputs: printed[index] }));
    const shuffled = fc
      .tuple(lengths, fc.array(outputs))
      .map(([sizes, printed]) => fleetOf(sizes, printed))
      .map((fleet) => [...fleet, ...fleet.slice(0, 2)])
      .chain((fleet) => fc.tuple(fc.constant(fleet), fc.shuffledSubarray(fleet, { minLength: fleet.length })));
    const ranked = (fleet) => rankCandidates(fleet).map((index) => fleet[index]);
    holds(shuffled, ([fleet, permuted]) => {
      expect(ranked(permuted)).toEqual(ranked(fleet));
    });
  });

  test('comments, CRLF and a probe that all answer alike change nothing', () => {
    holds(fleets, fc.array(code), (fleet, remarks) => {
      const dressed = fleet.map(({ patch, outputs = [] }, index) => ({
        patch: (patch + patchOf(`/* ${remarks[index]} */`)).replaceAll('\n', '\r\n'),
        outputs: ['same', ...outputs],
      }));
      expect(rankCandidates(dressed)).toEqual(rankCandidates(fleet));
    });
  });
});
