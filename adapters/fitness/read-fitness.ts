import type { ReadFitness } from '../../actors/ports/fitness.ts';
import { formatTally, type Tally } from '../../machines/round/tally.ts';
import { disagreement, parseFitnessLines, readJob, type SourceReading } from './fitness-line.ts';
import { countJunit } from './junit.ts';
import { countTap } from './tap.ts';
import { reportCount } from './test-count.ts';

/** Reads FITNESS lines, JUnit XML and TAP, and the exit code when there is none of them. */
export const readFitness: ReadFitness = ({ job, junitPath }) =>
  readJob(job, async (stdout, stderr) => {
    const junit = await countJunit(junitPath);
    const tap = countTap(stdout);
    const reports = [
      parseFitnessLines(stdout.concat(stderr), Boolean(junit ?? tap)),
      junit && reportCount(junit, 'junit'),
      tap && reportCount(tap, 'tap'),
    ].filter((report) => report !== undefined);
    const exit: Tally = { passed: Number(job.exitCode === 0), total: 1, metric: null, format: 'exit' };
    return reconcile(reports) ?? { tally: exit };
  });

/** The first report stands if the others agree. Red counts need not match, since each is only a lower bound. */
function reconcile(reports: SourceReading[]): SourceReading | undefined {
  const faulty = reports.find((report) => report.fault);
  const [first, ...others] = reports.flatMap((report) => report.tally ?? []);
  if (faulty || !first) return faulty;
  const isRed = (tally: Tally) => tally.passed < tally.total;
  const other = others.find((tally) => formatTally(tally) !== formatTally(first) && !(isRed(tally) && isRed(first)));
  const describe = (tally: Tally) => `${formatTally(tally)} (${tally.format})`;
  return other
    ? disagreement(describe(first), describe(other))
    : { tally: first, failures: reports.find((report) => report.failures)?.failures };
}
