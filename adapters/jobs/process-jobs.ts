import type { ChildProcess } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { abortable } from '../../actors/host/deferred.ts';
import type { Job, JobResult, Jobs, RunningJob } from '../../actors/ports/jobs.ts';
import { toCampaignError } from '../../machines/errors.ts';
import { isWithin } from '../../machines/paths.ts';
import { confine } from '../sandbox/confine.ts';
import { discardThrowaways } from '../sandbox/files/file-system.ts';
import { forgetStartMark, sandboxFailure } from '../sandbox/start-mark.ts';
import { commandOf, subjectOf } from './command.ts';
import { launch } from './launch.ts';
import type { JobMarker } from './markers.ts';
import { createProcessTable } from './process-table.ts';
import { FILES, type JobRecord, noteEnded, readRecord, reread, resultOf } from './record.ts';
import { isWrapperAlive, sweep } from './sweep.ts';
import { untilStopping } from './watch.ts';

/** Jobs as detached processes on this machine. They inherit `env`. */
export function createProcessJobs({ env = process.env }: { env?: NodeJS.ProcessEnv } = {}): Jobs {
  const table = createProcessTable();
  const turns = new Map<string, Promise<unknown>>();
  // A wrapper shows no marker in its first instant.
  const ownLiveJobs = new Set<JobMarker>();

  /** Operations on one folder take turns, in the order in which they were asked for. */
  function inTurn<Value>(path: string, operation: (folder: string) => Promise<Value>): Promise<Value> {
    const folder = resolve(path);
    const turn = Promise.resolve(turns.get(folder)).then(() => operation(folder));
    const over: Promise<unknown> = turn.catch(() => {}).then(() => turns.get(folder) === over && turns.delete(folder));
    turns.set(folder, over);
    return turn.catch(rethrow);
  }

  async function clearAway(record: JobRecord, isRunning = false): Promise<JobRecord> {
    const last = await sweep(table, record, isRunning);
    // A job that has taken this one's place has its own there.
    const { token } = readRecord(record.folder) ?? record;
    if (token === record.token) await discardThrowaways(record.folder);
    return last;
  }

  async function adopt(folder: string): Promise<RunningJob | undefined> {
    const record = readRecord(folder);
    if (!record) return undefined;
    const reason = record.ending?.reason;
    if (reason !== 'ended' && reason !== 'interrupted' && isWrapperAlive(table, record)) return watchOver(record);
    const last = await clearAway(reread(record));
    const result = resultOf(last);
    const hasRun = (result.outcome === 'exited' || result.outcome === 'timeout') && !sandboxFailure(folder, result);
    return hasRun ? watchOver(last) : undefined;
  }

  async function start(job: Job): Promise<RunningJob> {
    mkdirSync(job.folder, { recursive: true });
    const folder = realpathSync.native(job.folder);
    forgetStartMark(folder);
    const command = job.confinement
      ? confine(subjectOf({ ...job, folder }, job.confinement, env), job.env)
      : commandOf(job, env);
    const { record, wrapper } = await launch(table, { ...job, folder }, command);
    ownLiveJobs.add(record);
    wrapper.once('exit', () => ownLiveJobs.delete(record));
    return watchOver({ ...record, folder: job.folder }, wrapper);
  }

  async function end(record: JobRecord | undefined): Promise<void> {
    if (!record) return;
    const isRunning = !record.ending && isWrapperAlive(table, record);
    try {
      // Noted before any signal, so that a crash from here on cannot pass the kill off as the command's own exit.
      if (isRunning) noteEnded(record);
    } finally {
      await clearAway(reread(record), isRunning);
    }
  }

  async function endAll(root: string): Promise<void> {
    const roots = [resolve(root), existsSync(root) ? realpathSync.native(root) : resolve(root)];
    const isUnderRoot = (folder: string): boolean => roots.some((each) => isWithin(folder, each));
    await Promise.all([...turns].filter(([folder]) => isUnderRoot(folder)).map(([, turn]) => turn));
    const markers = [...ownLiveJobs, ...(await table.scan()).flatMap((entry) => entry.markers() ?? [])];
    const live = new Map(markers.filter(({ folder }) => isUnderRoot(folder)).map((marker) => [marker.token, marker]));
    const endings = [...live.values()].map(async (marker) => end(recordFor(marker)));
    // One failure, such as a full disk, must not cut the others short.
    await Promise.allSettled(endings);
    await Promise.all(endings);
  }

  function watchOver(record: JobRecord, wrapper?: ChildProcess): RunningJob {
    let result: Promise<JobResult> | undefined;
    return {
      startedAt: record.startedAt,
      hasFinished: record.ending !== undefined,
      stdoutPath: join(record.folder, FILES.stdout),
      async wait(signal) {
        if (!result) {
          const stopping = await untilStopping(table, record, wrapper, signal);
          result ??= clearAway(stopping).then(ownResultOf, rethrow);
        }
        return abortable(result, signal);
      },
    };
  }

  return {
    adopt: (path) => inTurn(path, adopt),
    remains: (path) =>
      inTurn(path, async (folder) => {
        const record = readRecord(folder);
        return record && resultOf(record);
      }),
    start: (job) => inTurn(job.folder, async (folder) => (await adopt(folder)) ?? start({ ...job, folder })),
    end: (path) => inTurn(path, (folder) => end(readRecord(folder))),
    endAll: (root) => endAll(root).catch(rethrow),
  };
}

function ownResultOf(record: JobRecord): JobResult {
  const result = resultOf(record);
  const failure = sandboxFailure(record.folder, result);
  if (failure) throw failure;
  return result;
}

/** Processes can outlive their job's files. The marker alone is then enough to find them. */
function recordFor({ token, folder }: JobMarker): JobRecord {
  const blank = { commandPid: undefined, truncated: false, flushed: false, ending: undefined };
  return reread({ token, folder, startedAt: 0, pid: 0, birth: 'unknown', ...blank });
}

function rethrow(error: unknown): never {
  throw toCampaignError(error);
}
