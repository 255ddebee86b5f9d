import type { ReadFitness } from '../../actors/ports/fitness.ts';
import type { JobResult } from '../../actors/ports/jobs.ts';
import { formatTally, type Reading, type Tally } from '../../machines/round/tally.ts';
import { marksIn } from '../../machines/round/tripwires/marks.ts';
import { readLogLines } from './log-lines.ts';

type Fault = NonNullable<Reading['fault']>;

/** What one source of results says. */
export type SourceReading = Omit<Reading, 'exitCode'>;

const FAILURE = /^\s*(?:FITNESS\s+)?(BUILD_FAIL|TIMEOUT|CRASH)(?:[\s:]|$)/;
const CERTAIN_FAILURE = /^\s*(?:BUILD_FAIL|FITNESS|(?:TIMEOUT|CRASH)\s*$)/;
const NUMBER = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?%?$/i;

/** Only a FITNESS line counts, or BUILD_FAIL, TIMEOUT or CRASH. */
export const readFitnessLine: ReadFitness = ({ job }) =>
  readJob(job, (stdout, stderr) => parseFitnessLines(stdout.concat(stderr), false) ?? missingLine(job));

/** The logs of a job that did not run to its end are not read. */
export async function readJob(
  job: JobResult,
  parse: (stdout: string[], stderr: string[]) => SourceReading | Promise<SourceReading>,
): Promise<Reading> {
  const { exitCode } = job;
  const fault = findJobFault(job);
  if (fault) return { exitCode, tally: null, fault };
  const [stdout, stderr] = await Promise.all([readLogLines(job.stdoutPath), readLogLines(job.stderrPath)]);
  const marks = marksIn(stdout.concat(stderr));
  return { exitCode, ...(await parse(stdout, stderr)), ...(marks.length > 0 && { marks }) };
}

function missingLine({ exitCode }: JobResult): SourceReading {
  if (exitCode === 0) return noTally('The test command printed no "FITNESS pass=X/Y" line.');
  const reason = `The test command exited with ${exitCode} and printed no FITNESS line.`;
  return { tally: null, fault: { status: 'CRASH', reason } };
}

function findJobFault({ outcome, exitCode }: JobResult): Fault | undefined {
  if (outcome === 'timeout')
    return { status: 'TIMEOUT', reason: 'The tests ran past their time limit. Look for a hang or an endless loop.' };
  if (outcome !== 'exited' || exitCode === null)
    return { status: 'CRASH', reason: 'The test command was ended before it gave an exit code.' };
  return undefined;
}

/** `isCounted` says that the run has a count from another source. Undefined when the lines hold no result. */
export function parseFitnessLines(lines: string[], isCounted: boolean): SourceReading | undefined {
  const mentions = lines.flatMap(parseMention);
  const results = mentions.filter((mention) => mention.startsLine);
  const tally = results[0]?.tally;
  const isRed = tally !== undefined && tally.passed < tally.total;

  const fault = isRed ? undefined : findFailure(lines, isCounted || tally !== undefined);
  if (fault) return { tally: null, fault };
  if (!tally) return undefined;

  // Code under test can push the harness's line off the margin by printing no line break. That line still contradicts.
  const other = (isRed ? results : mentions).find((mention) => describe(mention.tally) !== describe(tally));
  return other ? disagreement(`"${describe(tally)}"`, `"${describe(other.tally)}"`) : { tally };
}

export const noTally = (reason: string, reached?: Tally): SourceReading => ({
  tally: null,
  fault: { status: 'NO_TALLY', reason, reached },
});

export const disagreement = (one: string, other: string): SourceReading =>
  noTally(`Two results disagree: ${one} and ${other}. Only the test harness may print a result.`);

function parseMention(line: string): { tally: Tally; startsLine: boolean }[] {
  const start = line.lastIndexOf('FITNESS');
  if (start < 0) return [];
  const [word, ...fields] = line.slice(start).split(/\s+/);
  const field = (name: string) => fields.find((text) => text.startsWith(`${name}=`))?.slice(name.length + 1);
  const count = /^(\d{1,15})\/(\d{1,15})$/.exec(field('pass') ?? '');
  if (word !== 'FITNESS' || !count) return [];
  const metric = parseMetric(field('metric')) ?? parseMetric(field('reduction'));
  const tally: Tally = { passed: Number(count[1]), total: Number(count[2]), metric, format: 'fitness' };
  return [{ tally, startsLine: line.slice(0, start).trim() === '' }];
}

function parseMetric(text = ''): number | null {
  const value = NUMBER.test(text) ? Number.parseFloat(text) : Number.NaN;
  return Number.isFinite(value) ? value : null;
}

/** Beside a count, a line like "TIMEOUT is 5 s" is the tests' own chatter. */
function findFailure(lines: string[], isCounted: boolean): Fault | undefined {
  for (const line of lines) {
    const status = FAILURE.exec(line)?.[1] as Fault['status'] | undefined;
    if (status && (!isCounted || CERTAIN_FAILURE.test(line)))
      return { status, reason: `The test command reported: ${line.trim().slice(0, 200)}` };
  }
  return undefined;
}

const describe = (tally: Tally): string => `${formatTally(tally)} metric=${tally.metric ?? 'NA'}`;
