import { appendFileSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { JobResult } from '../../actors/ports/jobs.ts';
import { orUndefined } from '../errors/or-undefined.ts';

/** All that a job keeps in its folder. The wrapper appends its notes to `claim`. */
export const FILES = { claim: 'job.claim', outcome: 'job.outcome', stdout: 'stdout', stderr: 'stderr' } as const;

/** Which wrapper may run in a folder. */
export interface JobClaim {
  token: string;
  startedAt: number;
  pid: number;
  /** Tells the wrapper from a later process with the same pid. */
  birth: string;
}

export interface JobRecord extends JobClaim {
  folder: string;
  commandPid: number | undefined;
  truncated: boolean;
  /** All output has reached its files. */
  flushed: boolean;
  ending: JobEnding | undefined;
  /** Set once its output has had to wait for room on the disk. */
  hold?: { isOn: boolean; ms: number };
}

/** Why the job stopped or is stopping. `interrupted` means that its wrapper got a signal from outside. */
interface JobEnding {
  reason: 'exited' | 'timeout' | 'ended' | 'interrupted';
  exitCode: number | null;
  time: number;
}

export function readRecord(folder: string): JobRecord | undefined {
  const text = readIfPresent(join(folder, FILES.claim));
  const [, token, startedAt, pid, birth] = /^(\w+) (\d+) (\d+) (\S+)\n/.exec(text) ?? [];
  if (!token || !birth) return undefined;
  const commandPid = /^command (\d+)\n/m.exec(text)?.[1];
  return {
    folder,
    token,
    startedAt: Number(startedAt),
    pid: Number(pid),
    birth,
    commandPid: commandPid ? Number(commandPid) : undefined,
    truncated: text.includes('\ntruncated\n'),
    flushed: text.includes('\nflushed\n'),
    ending: readEnding(join(folder, FILES.outcome)),
    hold: holdIn(text),
  };
}

function holdIn(claim: string): JobRecord['hold'] {
  const notes = [...claim.matchAll(/^(holding|released) (\w+) (\d+)$/gm)];
  if (notes.length === 0) return undefined;
  const times = notes
    .filter(([, , stream]) => stream === FILES.stdout)
    .map(([, , , seconds]) => Number(seconds) * 1000);
  return {
    isOn: notes.filter(([, word]) => word === 'holding').length * 2 > notes.length,
    ms: times.reduce((sum, time, index) => sum + (index % 2) * (time - (times[index - 1] ?? time)), 0),
  };
}

/** The same job as it stands now, or as last seen if its folder was since deleted or given to another. */
export function reread(record: JobRecord): JobRecord {
  const current = readRecord(record.folder);
  return current?.token === record.token ? current : record;
}

/** The claim goes first and comes back last, so it never stands beside another job's outcome. */
export function writeClaim(folder: string, claim: JobClaim): JobRecord {
  const path = join(folder, FILES.claim);
  for (const name of Object.values(FILES)) rmSync(join(folder, name), { force: true });
  for (const name of [FILES.outcome, FILES.stdout, FILES.stderr]) writeFileSync(join(folder, name), '');
  writeFileSync(`${path}.draft`, `${claim.token} ${claim.startedAt} ${claim.pid} ${claim.birth}\n`);
  renameSync(`${path}.draft`, path);
  return { ...claim, folder, commandPid: undefined, truncated: false, flushed: false, ending: undefined };
}

export const noteEnded = (record: JobRecord): void => append(record, FILES.outcome, 'ended');
export const noteFlushed = (record: JobRecord): void => append(record, FILES.claim, 'flushed');

/** What a job amounts to once nothing of it is alive. */
export function resultOf({ folder, startedAt, ending, flushed, truncated, hold }: JobRecord): JobResult {
  const reason = ending?.reason ?? 'interrupted';
  const isLost = reason === 'interrupted' || (reason === 'exited' && !flushed);
  return {
    outcome: isLost ? 'lost' : reason,
    exitCode: isLost ? null : (ending?.exitCode ?? null),
    startedAt,
    // File times come from a coarser clock than ours.
    finishedAt: Math.max(startedAt, ending?.time ?? Date.now()),
    stdoutPath: join(folder, FILES.stdout),
    stderrPath: join(folder, FILES.stderr),
    truncated,
    ...(hold && { heldMs: hold.ms }),
  };
}

function readEnding(path: string): JobEnding | undefined {
  const [, reason, code] = /^(exited|timeout|ended|interrupted)(?: (\d+))?\n/.exec(readIfPresent(path)) ?? [];
  const stats = reason && statSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  const exitCode = code ? Number(code) : null;
  return { reason: reason as JobEnding['reason'], exitCode, time: Math.ceil(stats.mtimeMs) };
}

function append({ folder, token }: JobRecord, name: string, line: string): void {
  if (readRecord(folder)?.token === token) appendFileSync(join(folder, name), `${line}\n`);
}

const readIfPresent = (path: string): string => orUndefined(() => readFileSync(path, 'utf8'), ['ENOENT']) ?? '';
