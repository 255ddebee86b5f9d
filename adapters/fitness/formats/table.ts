import type { TallyFormat } from '../../../machines/round/tally.ts';
import { findCargoRuns } from './cargo.ts';
import { findCtestRuns } from './ctest.ts';
import { findGoRuns } from './go.ts';
import { findJestRuns } from './jest.ts';
import { findJunitRuns } from './junit.ts';
import { findMochaRuns } from './mocha.ts';
import { findNextestRuns } from './nextest.ts';
import { findNodeDotRuns } from './node-dot.ts';
import { findNodeSpecRuns } from './node-spec.ts';
import { findPytestRuns } from './pytest.ts';
import { findTapSpans } from './tap.ts';
import type { FindRuns } from './test-count.ts';
import { findUnittestRuns } from './unittest.ts';
import { findVitestQuotes, findVitestRuns } from './vitest.ts';

export interface Format {
  format: TallyFormat;
  /** A log without this is not searched. */
  sign: RegExp;
  find: FindRuns;
  /** A command that makes exactly one such run, so that any other was printed by its tests. */
  once?: RegExp;
  /** That run reports on standard error. */
  usesStderr?: boolean;
  /** No setting of the project can silence it. */
  alwaysReports?: boolean;
}

/** A row does not see the runs that earlier rows found, so those whose lines could be anyone's come last. */
export const FORMATS: Format[] = [
  { format: 'junit', sign: /<testsuite/, find: findJunitRuns },
  { format: 'ctest', sign: /Test project /, find: findCtestRuns, once: /^ctest(?: |$)/ },
  { format: 'nextest', sign: / across /, find: findNextestRuns, once: /^cargo nextest run(?: |$)/, usesStderr: true },
  { format: 'cargo', sign: /running \d/, find: findCargoRuns },
  { format: 'go', sign: /=== RUN/, find: findGoRuns },
  { format: 'vitest', sign: / (?:RUN|DEV) {2}v/, find: findVitestRuns, once: /^vitest(?: |$)/ },
  { format: 'vitest', sign: /⎯ Failed /, find: findVitestQuotes },
  {
    format: 'pytest',
    sign: /%\]| in \d|= (?:test session|short test)/,
    find: findPytestRuns,
    once: /^pytest(?: |$)/,
    alwaysReports: true,
  },
  { format: 'jest', sign: /Test Suites: |PASS /, find: findJestRuns, once: /^jest(?: |$)/, usesStderr: true },
  { format: 'node', sign: /ℹ tests /, find: findNodeSpecRuns, once: /^node (?:-.* )?--test(?: |$)/ },
  { format: 'node', sign: /^[.X]/m, find: findNodeDotRuns },
  { format: 'mocha', sign: / passing \(|[✔✓√] /, find: findMochaRuns, once: /^mocha(?: |$)/ },
  {
    format: 'unittest',
    sign: /Ran \d| \.\.\. /,
    find: findUnittestRuns,
    once: /^unittest(?: |$)/,
    usesStderr: true,
    alwaysReports: true,
  },
  { format: 'tap', sign: /1\.\.\d/, find: findTapSpans },
];
