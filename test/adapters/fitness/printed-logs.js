const count = (results, kind) => results.filter(([, result]) => result === kind).length;
const words = (results, names) =>
  Object.entries(names)
    .filter(([kind]) => count(results, kind) > 0)
    .map(([kind, word]) => `${count(results, kind)} ${word}`);
const having = (results, kind) => results.filter(([, result]) => result === kind).map(([name]) => name);

/**
 * What each runner prints for `[name, 'pass' | 'fail' | 'skip']` results. `inner` is printed by the last test, and
 * `time` differs from run to run. The toolchains tests check the same readers against the real programs.
 */
export const PRINTERS = {
  cargo: (results, inner, time) => [
    `running ${results.length} tests`,
    ...results.map(
      ([name, result]) =>
        `test src/lib.rs - ${name} (line ${time}) ... ${{ pass: 'ok', fail: 'FAILED', skip: 'ignored' }[result]}`,
    ),
    ...inner,
    'failures:',
    ...having(results, 'fail').map((name) => `    src/lib.rs - ${name} (line ${time})`),
    `test result: ok. ${count(results, 'pass')} passed; ${count(results, 'fail')} failed; ${count(results, 'skip')} ignored; 0 measured`,
  ],
  go: (results, inner, time) => [
    ...results.map(([name]) => `=== RUN   Test${name}`),
    ...inner,
    ...results.map(([name, result]) => `--- ${result.toUpperCase()}: Test${name} (0.${time}s)`),
    `${count(results, 'fail') ? 'FAIL' : 'ok  '}\tsums\t0.${time}s`,
  ],
  pytest: (results, inner, time) => [
    '=== test session starts ===',
    ...results.map(
      ([name, result]) => `a.py::${name} ${{ pass: 'PASSED', fail: 'FAILED', skip: 'SKIPPED' }[result]} [ 50%]`,
    ),
    '=== PASSES ===',
    '--- Captured stdout call ---',
    ...inner,
    `=== ${words(results, { fail: 'failed', pass: 'passed', skip: 'skipped' }).join(', ')} in 0.${time}s ===`,
  ],
  ctest: (results, inner, time) => [
    'Test project /build',
    '    Start 1: first',
    ...inner,
    ...results.map(
      ([name, result], index) =>
        `1/9 Test #${index}: ${name} ....${{ pass: '   Passed', fail: '***Failed', skip: '***Skipped' }[result]} 0.${time} sec`,
    ),
    '50% tests passed, 1 tests failed out of 2',
  ],
  vitest: (results, inner, time) => [
    ' RUN  v4.1.0 /work',
    ...results.map(([name, result]) => ` ${{ pass: '✓', fail: '×', skip: '↓' }[result]} a.test.js > ${name} ${time}ms`),
    ...inner,
    ' Test Files  1 passed (1)',
    `      Tests  ${words(results, { fail: 'failed', pass: 'passed', skip: 'skipped' }).join(' | ')} (${results.length})`,
  ],
};
