import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isSameReport, leastAlikeFirst } from '../../../machines/proving/merging.ts';

const reportOf = (reproducer, rest) => ({ title: 'Wrong', detail: '', path: 'a.js', line: 1, reproducer, ...rest });

test('comments, quotes, layout and messages do not make another script, and a value does', () => {
  const plain = reportOf('test $(f 1) = 2');

  expect(isSameReport(plain, reportOf('#!/bin/sh\nset -e\necho Trying one\n  test "$(f 1)"  = 2 # Two.\n'))).toBe(true);
  expect(isSameReport(plain, reportOf('test $(f 1) = 3'))).toBe(false);
});

test('however often each defect is reported, the first reports cover them all, and none is lost', () => {
  const defects = fc.array(fc.integer({ min: 0, max: 5 }), { maxLength: 50 });
  fc.assert(
    fc.property(defects, (numbers) => {
      const reports = numbers.map((defect, nth) =>
        reportOf(`# ${nth}\ncheck ${defect}`, { title: `Report ${nth}`, defect }),
      );
      const ordered = leastAlikeFirst(reports);
      const distinct = new Set(numbers);

      expect(new Set(ordered)).toEqual(new Set(reports));
      expect(new Set(ordered.slice(0, distinct.size).map(({ defect }) => defect))).toEqual(distinct);
    }),
    { seed: 14, numRuns: 60 },
  );
});
