import { expect, test } from 'vitest';
import { reportsShortfall, withoutThresholds } from '../../../machines/round/thresholds.ts';

test.each([
  ['pytest --cov=src --cov-fail-under=# && sh check.sh 5'],
  ['[tool.coverage.report]\nfail_under = #'],
  ['{"coverageThreshold":{"global":{"lines":#,"branches": #}},"testTimeout":500}'],
  ['c8 --check-coverage --lines # mocha'],
  ['node --test --test-coverage-lines=#'],
  ['cargo llvm-cov --fail-under-lines #'],
  ['<minimum>#</minimum>'],
  ['MIN_COVERAGE ?= #'],
  ["go tool cover -func=c.out | awk 'END { exit $3 + 0 < # }'\n[ $count -ge 3 ]"],
])('the threshold goes from %s', (text) => {
  expect(withoutThresholds(text.replaceAll('#', '92.5'))).toBe(text.replaceAll('#', '0'));
});

test('a shortfall is a failure that the green run did not print, and not any word of coverage', () => {
  const short = 'coverage 71% is below the floor';
  expect([
    reportsShortfall(short, ''),
    reportsShortfall(short, short),
    reportsShortfall('ok  sums  coverage: 71.0% of statements', ''),
  ]).toEqual([true, false, false]);
});
