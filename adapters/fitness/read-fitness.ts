import type { ReadFitness } from '../../actors/ports/fitness.ts';
import { formatTally, type Tally } from '../../machines/round/tally.ts';
import { disagreement, noTally, parseFitnessLines, readJob, type SourceReading } from './fitness-line.ts';
import { addUp } from './formats/test-count.ts';
import { invocationOf } from './invocation.ts';
import { findPrintedRuns, type Run, soleRunner } from './printed-runs.ts';
import { reportCount } from './report-count.ts';
import { readReportFolder } from './report-folder.ts';
import { mergeReports } from './second-reports.ts';

const RUNS_NO_TESTS = / --(?:co|collect-only|version|help)\b|no:terminal/;

/** Reads a FITNESS line, or else every run that was reported, or else the exit code. */
export const readFitness: ReadFitness = ({ job, junitPath, command = '' }) =>
  readJob(job, async (stdout, stderr) => {
    const { junit, java, spacedScripts, isJestVerbose } = await readReportFolder(junitPath);
    const invocation = invocationOf(command, stdout, isJestVerbose);
    const printed = findPrintedRuns(stdout, stderr, invocation);
    const files = [java, junit].filter((run) => run !== undefined);
    const all = printed.concat(files);
    const report = (run: Run) => reportCount(run, run.format, spacedScripts);

    const line = parseFitnessLines(stdout.concat(stderr), all.length > 0);
    if (line) {
      const tap = printed.filter(({ format }) => format === 'tap');
      const explicit = [junit, tap.length > 0 ? ({ ...addUp(tap), format: 'tap' } as const) : undefined];
      const { failures, skipped } = addUp(all);
      const reports = explicit.flatMap((run) => (run ? report(run) : []));
      return { ...checkLine(line, reports, failures), ...(skipped > 0 && { skipped }) };
    }

    const { runs, conflict } = mergeReports(printed, files);
    if (conflict) return disagreement(describeRun(conflict[0]), describeRun(conflict[1]));
    const [first] = runs;
    if (first)
      return {
        ...report({ ...addUp(runs), format: first.format }),
        formats: [...new Set(all.map(({ format }) => format))],
      };
    if (job.exitCode === 0 && soleRunner(invocation)?.alwaysReports && !RUNS_NO_TESTS.test(invocation.text))
      return noTally('The test run did not finish: it printed no summary. Nothing may end the test process early.');
    return { tally: { passed: Number(job.exitCode === 0), total: 1, metric: null, format: 'exit' } };
  });

/** The line stands if TAP and the JUnit file agree. Red counts need not match, since each is only a lower bound. */
function checkLine(line: SourceReading, reports: SourceReading[], failures: string[]): SourceReading {
  const faulty = [line, ...reports].find((report) => report.fault);
  const { tally } = line;
  if (faulty || !tally) return faulty ?? line;
  const other = reports
    .flatMap((report) => report.tally ?? [])
    .find((each) => formatTally(each) !== formatTally(tally) && !(isRed(each) && isRed(tally)));
  if (other) return disagreement(describe(tally), describe(other));
  return isRed(tally) && failures.length > 0 ? { tally, failures } : { tally };
}

const isRed = ({ passed, total }: Tally): boolean => passed < total;
const describe = (tally: Tally): string => `${formatTally(tally)} (${tally.format})`;
const describeRun = ({ passed, failed, format }: Run): string =>
  describe({ passed, total: passed + failed, metric: null, format });
