import { join } from 'node:path';
import { CampaignError } from '../../machines/errors.ts';
import { type Comparison, compare, type Question, type SampleRequest } from '../../machines/optimizer/comparison.ts';
import { parseMetric } from '../../machines/optimizer/metric.ts';
import type { Files } from '../ports/files.ts';
import type { Job, Jobs } from '../ports/jobs.ts';
import type { TrialResult } from '../ports/worker.ts';

export const DEFAULT_TIMEOUT_MS = 60 * 60_000;
const LAST_LINE_BYTES = 4096;

/** What the frozen commands run with. */
export interface Bench {
  jobs: Jobs;
  files: Files;
  /** The program and arguments that run a command. */
  shellArgv(command: string): string[];
  timeoutMs: number;
  signal: AbortSignal;
}

/** Readies the folder that a command runs in. It is asked only when the command has not run yet. */
export type Site = () => Promise<Pick<Job, 'cwd' | 'confinement'> & { launcher?: string[] }>;

type CommandRun = Pick<TrialResult, 'outcome' | 'exitCode' | 'output'>;

export type Sample = { value: number } | { failure: string };

/** Gives `undefined` when the guard passes, and otherwise how it failed. */
export async function runGuard(bench: Bench, folder: string, command: string, site: Site): Promise<string | undefined> {
  const fault = faultOf(await runOnce(bench, folder, command, site), folder);
  return fault && `guard_cmd ${fault} (see ${folder})`;
}

export const takeSample = async (bench: Bench, folder: string, command: string, site: Site): Promise<Sample> =>
  sampleOf(await runOnce(bench, folder, command, site), folder);

export function sampleOf(run: CommandRun, folder: string): Sample {
  const lastLine = lastLineOf(run.output.stdout);
  const value = parseMetric(lastLine);
  const fault = faultOf(run, folder);
  if (!fault && value !== undefined) return { value };
  const cause = fault ?? `ended with ${quote(lastLine)}, where its last line must be a finite number`;
  return { failure: `metric_cmd ${cause} (see ${folder})` };
}

interface Sampler {
  question: Question;
  /** Holds a folder for each sample. */
  folder: string;
  sample(request: SampleRequest, folder: string): Promise<number | null>;
}

/** Takes the samples that the comparison asks for, one at a time. */
export async function runComparison(sampler: Sampler): Promise<(Comparison & { samples: number }) | undefined> {
  const steps = compare(sampler.question);
  let samples = 0;
  let step = steps.next(null);
  while (!step.done) {
    const name = `${String(++samples).padStart(3, '0')}-${step.value.subject}`;
    step = steps.next(await sampler.sample(step.value, join(sampler.folder, name)));
  }
  return step.value && { ...step.value, samples };
}

/** The folder is the command's key: one that ran or is running there is adopted, never repeated. */
async function runOnce(bench: Bench, folder: string, command: string, site: Site): Promise<CommandRun> {
  const { jobs, files, timeoutMs, signal } = bench;
  signal.throwIfAborted();
  let job = await jobs.adopt(folder);
  if (!job) {
    const { launcher = [], ...place } = await site();
    signal.throwIfAborted();
    job = await jobs.start({
      ...place,
      folder,
      argv: [...launcher, ...bench.shellArgv(command)],
      credentials: false,
      timeoutMs,
    });
  }
  const { outcome, exitCode, stdoutPath, stderrPath } = await job.wait(signal);
  const summary = { command, exit_code: exitCode, timed_out: outcome === 'timeout' };
  files.write(join(folder, 'command.json'), `${JSON.stringify(summary)}\n`);
  return {
    outcome,
    exitCode,
    output: { stdout: files.tail(stdoutPath, LAST_LINE_BYTES), stderr: files.tail(stderrPath, LAST_LINE_BYTES) },
  };
}

function faultOf({ outcome, exitCode, output }: CommandRun, folder: string): string | undefined {
  if (outcome === 'ended' || outcome === 'lost') {
    throw new CampaignError(
      'INFRASTRUCTURE_FAILED',
      `The command in ${folder} was ended from outside. Run this again to repeat it.`,
    );
  }
  if (outcome === 'timeout') return 'ran out of time; --timeout gives it more';
  if (exitCode === 0) return undefined;
  const lastWords = lastLineOf(output.stderr);
  return `failed with exit code ${exitCode}${lastWords && `, saying ${quote(lastWords)}`}`;
}

const lastLineOf = (text: string): string =>
  text
    .trimEnd()
    .split(/[\r\n]/)
    .at(-1) ?? '';

const quote = (line: string): string => JSON.stringify(line.slice(-200));
