import { addUp, type TestCount } from './formats/test-count.ts';
import type { Run } from './printed-runs.ts';

export interface Merged {
  /** Each run once. */
  runs: Run[];
  /** Two reports of one run, of which only one is green. */
  conflict?: [Run, Run];
}

/**
 * Leaves out the reports that repeat a run. A runner's own summary stands before TAP, and that before JUnit XML, so
 * that a file alone, which any code can write, does not pass for the runner.
 */
export function mergeReports(printed: Run[], files: Run[]): Merged {
  const runs = printed.filter(({ format }) => format !== 'tap' && format !== 'junit');
  const reports = [...joined(printed, 'tap'), ...joined(printed, 'junit'), ...files];
  let conflict: Merged['conflict'];
  for (const report of reports) {
    const kin = runs.filter((run) => mayRepeat(report, run));
    const [first] = kin;
    const earlier = first && { ...addUp(kin), format: first.format };
    if (!first || !earlier || !repeats(report, earlier, kin)) {
      runs.push(report);
      continue;
    }
    // jest-junit may leave out a file that fails to load, and a second run overwrites the report of the first.
    const mayBeGreener = report.producer !== undefined;
    if (earlier.failed === 0 ? report.failed > 0 : report.failed === 0 && !mayBeGreener) conflict ??= [earlier, report];
    first.unfinished ??= report.unfinished;
    if (earlier.failures.length === 0) first.failures = report.failures;
    const isUnnamed = earlier.passed > 0 && namesOf(earlier).length === 0;
    if (isUnnamed && ['jest', 'vitest'].includes(first.format)) first.names = report.names;
  }
  return { runs, conflict };
}

/** One report for each runner that printed in this format. */
function joined(runs: Run[], format: Run['format']): Run[] {
  const own = runs.filter((run) => run.format === format);
  return [...new Set(own.map(({ producer }) => producer))].map((producer) => ({
    ...addUp(own.filter((run) => run.producer === producer)),
    format,
    producer,
  }));
}

const runnerOf = ({ format, producer }: Run) => (format === 'tap' || format === 'junit' ? producer : format);

function mayRepeat(report: Run, run: Run): boolean {
  const [one, other] = [runnerOf(report), runnerOf(run)];
  if (report.format === 'tap') return one !== undefined && one === other;
  return one === undefined || other === undefined || one === other;
}

function repeats(report: Run, earlier: TestCount, kin: Run[]): boolean {
  const [own, known] = [namesOf(report).map(lastWord), new Set(namesOf(earlier).map(lastWord))];
  const isSameRunner = report.producer !== undefined && kin.some((run) => runnerOf(run) === report.producer);
  const shared = own.filter((word) => known.has(word)).length;
  if (own.length > 0 && known.size > 0) return shared > (isSameRunner ? 0 : own.length / 2);
  if (isSameRunner) return true;
  return [earlier, ...kin].some(({ passed, failed }) => passed + failed === report.passed + report.failed);
}

const namesOf = ({ names }: TestCount): string[] => names.passed.concat(names.failed);

/** Each format joins a name to its file and suite in its own way. */
const lastWord = (name: string): string => name.split(/[^\p{L}\p{N}_]+/u).findLast(Boolean) ?? '';
