import { watch } from 'node:fs';
import { join } from 'node:path';
import { defer } from '../../actors/host/deferred.ts';
import type { RunningAgent } from '../../actors/ports/agents.ts';
import type { JobResult, Jobs, RunningJob } from '../../actors/ports/jobs.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { orUndefined } from '../errors/or-undefined.ts';
import { parseJson } from '../text/json.ts';
import type { Dialect, Request } from './dialect.ts';
import { followOutput, type PrintedResult } from './printed-result.ts';
import { readCall } from './read-call.ts';

/** How long a program has after a result to exit, or to begin another turn. A wrapper may sleep before it retries. */
export const LINGERING = { answerMs: 3000, errorMs: 60_000 };

export interface WatchedCall {
  jobs: Jobs;
  folder: string;
  dialect: Dialect;
  program: string;
  request: Request;
  lingering: typeof LINGERING;
}

/** A call is over when its job is, or when it has printed a result and only lingers. Its processes are then ended. */
export function watchCall(call: WatchedCall, job: RunningJob): RunningAgent {
  const { jobs, folder, lingering } = call;
  const { startedAt, stdoutPath } = job;
  const look = stdoutPath ? resultFinder(call, stdoutPath, startedAt) : () => undefined;
  const timeLeft = ({ at, isAnswer }: PrintedResult): number =>
    at + (isAnswer ? lingering.answerMs : lingering.errorMs) - Date.now();
  const found = job.hasFinished ? undefined : look();

  /** Resolves with a result that has stood for long enough, or with nothing once `over` settles. */
  async function untilLingering(over: Promise<unknown>): Promise<PrintedResult | undefined> {
    let [changed, isOver] = [defer(), false];
    const wake = (): void => changed.resolve();
    const finish = (): void => {
      isOver = true;
      wake();
    };
    over.then(finish, finish);
    // With the system out of watches, the result is found at the call's deadline, and still counts from when it came.
    const watcher = stdoutPath ? orUndefined(() => watch(stdoutPath, wake).on('error', wake)) : undefined;
    try {
      for (; !isOver; changed = defer()) {
        const printed = look();
        if (printed && timeLeft(printed) <= 0) return printed;
        const timer = printed && setTimeout(wake, timeLeft(printed));
        await changed.promise;
        clearTimeout(timer);
      }
      return undefined;
    } finally {
      watcher?.close();
    }
  }

  return {
    startedAt,
    hasFinished: job.hasFinished || (found !== undefined && timeLeft(found) <= 0),
    async wait(signal) {
      const over = job.wait(signal);
      const lingerer = job.hasFinished ? undefined : await untilLingering(over);
      if (lingerer) {
        orUndefined(() => diskFiles.write(stampPath(folder), JSON.stringify({ startedAt, ...lingerer })));
        await jobs.end(folder);
      }
      return resultOf(call, await over, lingerer ?? look());
    },
  };
}

/** The answer that a job had printed before it was ended or lost, which is not to be paid for again. */
export function answerLeftBy(call: WatchedCall, job: JobResult): RunningAgent | undefined {
  const printed = resultFinder(call, job.stdoutPath, job.startedAt)();
  if (!isInTime(printed, job)) return undefined;
  return { startedAt: job.startedAt, hasFinished: true, wait: () => resultOf(call, job, printed) };
}

/** Less the time for which a full disk kept it from the file, which the wrapper notes in whole seconds. */
const printedAt = ({ at }: PrintedResult, { startedAt, heldMs }: JobResult): number =>
  heldMs === undefined ? at : Math.max(at - heldMs - 1000, startedAt);

/** What a program prints because it is being ended is no answer. */
const isInTime = (printed: PrintedResult | undefined, job: JobResult): printed is PrintedResult =>
  printed?.isAnswer === true && (job.outcome === 'exited' || printedAt(printed, job) <= job.finishedAt);

function resultOf(call: WatchedCall, job: JobResult, printed: PrintedResult | undefined) {
  const { dialect, program, request, lingering } = call;
  if (!isInTime(printed, job)) return readCall(job, dialect, program, false, request);
  const finishedAt = Math.min(printedAt(printed, job), job.finishedAt);
  // Only an exit that comes with the answer says anything about it.
  const hasLingered = job.outcome !== 'exited' || job.finishedAt - finishedAt >= lingering.answerMs;
  return readCall({ ...job, finishedAt }, dialect, program, hasLingered, request);
}

const stampPath = (folder: string): string => join(folder, 'printed.json');

/** The time at which a coordinator saw the result is kept, since later output moves the file's own. */
function resultFinder({ folder, dialect }: WatchedCall, path: string, startedAt: number) {
  if (dialect.readWhole) return (): undefined => undefined;
  const look = followOutput(path, startedAt, dialect);
  const stamp = parseJson(diskFiles.read(stampPath(folder)) ?? '') as (PrintedResult & RunningJob) | undefined;
  return (): PrintedResult | undefined => {
    const printed = look();
    const isStamped = printed && stamp?.startedAt === startedAt && stamp.offset === printed.offset;
    return isStamped ? { ...printed, at: stamp.at } : printed;
  };
}
