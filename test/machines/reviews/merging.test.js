import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isSameReport, leastAlikeFirst } from '../../../machines/reviews/merging.ts';

const reportOf = (reproducer, rest) => ({ title: 'Wrong', detail: '', path: 'a.js', line: 1, reproducer, ...rest });

test('comments, indentation and the names of variables do not make another script, and data does', () => {
  const plain = reportOf('test $(f 1) = 2');

  expect(isSameReport(plain, reportOf("#!/bin/sh\n# It's one.\n  test $(f 1) = 2 # Two.\n"))).toBe(true);
  expect(isSameReport(reportOf('got=$(f 1)\ntest $got = 2'), reportOf('n=$(f 1)\ntest $n = 2'))).toBe(true);
  for (const around of ['f <<EOF\n%\nEOF', "f '\n%\n'", 'f "a %"'])
    expect(isSameReport(reportOf(around.replace('%', '#tag')), reportOf(around.replace('%', '## Usage')))).toBe(false);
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
