import { type Lack, type LackKind, lacksIn } from '../../../machines/commander/soundness/lacks.ts';
import type { TrialResult } from '../../ports/worker.ts';
import { missingFile, skippedTestFile, uncommittedFixture } from './missing-files.ts';
import { missingImport, missingLibrary, missingPythonModule } from './missing-imports.ts';
import {
  missingProgram,
  missingScript,
  missingTarget,
  missingWorkspace,
  notExecutable,
  unknownOption,
} from './missing-programs.ts';
import { brokenTest, missingCargoTest, missingTests } from './missing-tests.ts';
import type { Situation } from './situation.ts';

type Run = Pick<TrialResult, 'status' | 'exitCode' | 'tally' | 'reached' | 'names' | 'output'>;
type Rule = (at: Situation, lack: Lack, isFatal: boolean) => Promise<string | undefined> | string | undefined;

const RULES: Record<LackKind, Rule> = {
  'shell-syntax': (at) =>
    /\beval\b|sh -c/.test(at.text) ? undefined : 'is not valid shell. Mend its quotes and brackets.',
  syntax: brokenTest,
  program: missingProgram,
  permission: notExecutable,
  file: missingFile,
  import: missingImport,
  'python-module': missingPythonModule,
  library: missingLibrary,
  script: missingScript,
  workspace: missingWorkspace,
  option: unknownOption,
  target: missingTarget,
  'cargo-test': missingCargoTest,
  filter: missingTests,
  tests: missingTests,
};

const NAME_FILTER = /\s(?:-[tkg]|--(?:test-name-pattern|testNamePattern|f?grep))[ =]/;
/** A test may skip itself until its code is there. */
const SKIPS_ITSELF = /--- SKIP|\b[1-9]\d* ignored|\b\d+ skipped\b.* in \d|skipped=\d/;
const FAILS_FOR_NONE = /^No test(?:s| files) found, exiting with code 1|^Error: No test files found|\bno tests ran\b/m;
const PYTEST_FOUND_NONE = 5;
const MOST_LACKS = 50;

/**
 * Why a run would stay as it is whatever units wrote, with the fix and the run's own words. Undefined where tests ran and
 * failed, where the plan may supply what they lack, and in doubt.
 */
export async function lastingCause(at: Situation, run: Run): Promise<string | undefined> {
  const { status, exitCode, names } = run;
  const output = `${run.output.stdout}\n${run.output.stderr}`;
  const tally = run.tally ?? run.reached;
  const count = tally && tally.format !== 'exit' && tally.total > 0 ? tally : undefined;
  // With another exit code, something else has failed as well, such as a build.
  const isOnlyFault = exitCode === 0 || exitCode === PYTEST_FOUND_NONE || FAILS_FOR_NONE.test(output);
  const ranNoTest = !count && isOnlyFault && !SKIPS_ITSELF.test(output);
  // What a test printed as it failed is that test's business. A file that does not load fails with no name.
  const isAllTests =
    count && (count.format === 'fitness' || count.total - count.passed === (names?.failed.length ?? 0));
  const lacks =
    status === 'GREEN' || (isAllTests && exitCode !== 126 && exitCode !== 127 && status !== 'CRASH')
      ? []
      : lacksIn(output, ranNoTest);
  if (ranNoTest && status === 'NO_TALLY' && NAME_FILTER.test(at.text) && exitCode === 0)
    lacks.push({ kind: 'filter', name: '', words: '' });

  const skipped = await skippedTestFile(at, ranNoTest && status !== 'GREEN');
  const causes = { exact: [] as string[], vague: [] as string[] };
  let awaitsFiles = false;
  for (const lack of lacks.slice(0, MOST_LACKS)) {
    const code = lack.kind === 'program' ? 127 : 126;
    const isLast = lack === lacks.findLast(({ kind }) => kind === lack.kind);
    const isFatal = isLast && (exitCode === code || output.includes(`] Error ${code}`));
    const cause = await RULES[lack.kind](at, lack, isFatal);
    awaitsFiles ||= !cause && lack.kind === 'file';
    if (cause) causes[lack.kind === 'tests' ? 'vague' : 'exact'].push(`${cause}\n${lack.words}`.trimEnd());
  }
  const fixture = status === 'GREEN' ? undefined : await uncommittedFixture(at, output);
  // No test can run while a file that is still to come is missing.
  return causes.exact[0] ?? skipped ?? fixture ?? (awaitsFiles ? undefined : causes.vague[0]);
}
