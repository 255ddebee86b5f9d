import { join } from 'node:path';
import { judgeReading } from '../../machines/round/verdict.ts';
import type { ReadFitness } from '../ports/fitness.ts';
import type { Jobs } from '../ports/jobs.ts';
import { sha256, shortHash } from '../records/hash.ts';
import type { Score } from '../round/contest.ts';
import type { FairRuns, TestRun } from '../scoring/fair-runs.ts';
import type { FrozenFiles } from './frozen-files.ts';
import { changedAmong, type Disk, type TrustedFiles } from './trusted-files.ts';

export interface ScorerPorts extends Disk {
  jobs: Jobs;
  readFitness: ReadFitness;
  fairRuns: FairRuns<TestRun>;
}

export interface ScoredRound {
  /** The round's folder, which is also its state folder. */
  folder: string;
  cwd: string;
  fitnessArgv(candidatePath: string): string[];
  fitnessTimeoutMs: number;
}

export interface FileScorer {
  score(hash: string, fileName: string, signal: AbortSignal): Promise<Score>;
  /** Whether files changed under a green run. The command itself may have written them, or a unit. */
  isInDoubt(hash: string): boolean;
  /** Settles a doubt, once no unit is left that could change anything. */
  scoreAgain(hash: string, fileName: string, signal: AbortSignal): Promise<Score>;
  whyRoundIsVoid(): string | undefined;
}

/** What a run started from: its copy of the candidate, and the stamps of inputs that were no longer as the round found them. */
interface RunStart {
  copy: string;
  changed: Record<string, string | null>;
}

export const voided = (reason: string): Score => ({ status: 'VOID', reason, tally: null });

/** Runs the fitness command on a copy of a frozen file, in a folder that the units can write to as well. */
export function createFileScorer(
  ports: ScorerPorts,
  round: ScoredRound,
  trusted: TrustedFiles,
  frozen: FrozenFiles,
): FileScorer {
  const { files, marks, jobs, readFitness, fairRuns } = ports;
  const voidPath = join(round.folder, 'void');
  const checkFolder = (hash: string): string => join(round.folder, 'checks', shortHash(hash));
  const doubtPath = (hash: string): string => join(checkFolder(hash), 'in-doubt');

  /** Remembered on disk, since a unit can put the file back. */
  function whyRoundIsVoid(): string | undefined {
    const [changed] = changedAmong(ports, trusted.scripts);
    if (changed) files.write(voidPath, `${changed} changed during the round, so no result of it counts.`);
    return files.read(voidPath);
  }

  async function runFitness(folder: string, hash: string, fileName: string, signal: AbortSignal): Promise<TestRun> {
    const startPath = join(folder, 'start.json');
    let running = await jobs.adopt(folder);
    if (!running) {
      const copy = join(folder, 'candidate', fileName);
      files.remove(join(folder, 'candidate'));
      frozen.copy(hash, copy, files.write);
      const changed = changedAmong(ports, trusted.inputs).map((path) => [path, marks.stamp(path) ?? null]);
      files.write(startPath, JSON.stringify({ copy, changed: Object.fromEntries(changed) } satisfies RunStart));
      whyRoundIsVoid();
      signal.throwIfAborted();
      const { cwd, fitnessTimeoutMs: timeoutMs } = round;
      running = await jobs.start({ folder, argv: round.fitnessArgv(copy), cwd, credentials: false, timeoutMs });
    }
    const job = await running.wait(signal);
    return { ...judgeReading(await readFitness({ job, junitPath: '' }), {}), job };
  }

  async function scoreIn(folder: string, hash: string, fileName: string, signal: AbortSignal): Promise<Score> {
    const { status, reason, tally, job } = await fairRuns(folder, 'fitness', (jobFolder) =>
      runFitness(jobFolder, hash, fileName, signal),
    );
    const roundVoid = whyRoundIsVoid();
    if (roundVoid) return voided(roundVoid);
    if (status !== 'GREEN') return { status, reason, tally };
    // A power cut can lose this record. The run is then in doubt.
    const { copy = '', changed = {} }: Partial<RunStart> = JSON.parse(
      files.read(join(job.stdoutPath, '../start.json')) || '{}',
    );
    const [edited] = Object.entries(changed).find(([path, stamp]) => (marks.stamp(path) ?? null) === stamp) ?? [];
    if (edited) return voided(`${edited} was changed before this candidate was scored, and the fitness relies on it.`);
    const isCopyChanged = sha256(files.readBytes(copy) ?? '') !== hash;
    if (isCopyChanged || Object.keys(changed).length + changedAmong(ports, trusted.inputs).length > 0)
      files.writeDurably(doubtPath(hash), '');
    return { status, reason, tally };
  }

  return {
    whyRoundIsVoid,
    score: (hash, fileName, signal) => scoreIn(checkFolder(hash), hash, fileName, signal),
    scoreAgain: (hash, fileName, signal) => scoreIn(`${checkFolder(hash)}-again`, hash, fileName, signal),
    isInDoubt: (hash) => files.size(doubtPath(hash)) !== undefined,
  };
}
