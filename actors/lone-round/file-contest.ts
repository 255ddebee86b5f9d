import { join } from 'node:path';
import { findPlaceholder } from '../../machines/round/placeholders.ts';
import { isGreen } from '../../machines/round/ranking.ts';
import { judgeReading } from '../../machines/round/verdict.ts';
import type { FairRuns, TestRun } from '../checks/fair-runs.ts';
import { sha256, shortHash } from '../hash.ts';
import type { Files } from '../ports/files.ts';
import type { ReadFitness } from '../ports/fitness.ts';
import type { Jobs } from '../ports/jobs.ts';
import { type Contest, failed } from '../round/contest.ts';
import { withoutEnclosingFence } from './answer-text.ts';
import { changedTrustedFile, type TrustedFiles } from './trusted-files.ts';

const LARGEST_CANDIDATE_BYTES = 64 * 2 ** 20;

export interface FileRound {
  /** The round's folder, which is also its state folder. */
  folder: string;
  championPath: string;
  extension: string;
  prompt: string;
  cwd: string;
  fitnessArgv(candidatePath: string): string[];
  fitnessTimeoutMs: number;
  trusted: TrustedFiles;
}

interface FileContestPorts {
  files: Files;
  jobs: Jobs;
  readFitness: ReadFitness;
  fairRuns: FairRuns<TestRun>;
}

/** A candidate is one file. Units run unconfined here, so every copy is checked against its hash before it is believed. */
export function createFileContest(
  { files, jobs, readFitness, fairRuns }: FileContestPorts,
  round: FileRound,
): Contest<null> {
  const { folder, extension, cwd } = round;
  const fileName = (unit: string): string => `cand_${unit}.${extension}`;
  const frozenPath = (hash: string): string => join(folder, 'frozen', hash);
  const voidPath = join(folder, 'void');
  const inMemory = new Map<string, { bytes: Uint8Array; stored: Promise<void> }>();

  function bytesOf(hash: string): Uint8Array | undefined {
    if (inMemory.has(hash)) return inMemory.get(hash)?.bytes;
    const bytes = files.readBytes(frozenPath(hash));
    return bytes && sha256(bytes) === hash ? bytes : undefined;
  }

  /** Remembered on disk, since a unit can put the file back. */
  function whyVoid(): string | undefined {
    const changed = changedTrustedFile(files, round.trusted);
    if (changed) files.write(voidPath, `${changed} changed during the round, so no result of it counts.`);
    return files.read(voidPath);
  }

  async function runFitness(jobFolder: string, unit: string, hash: string, signal: AbortSignal): Promise<TestRun> {
    const copies = join(jobFolder, 'candidate');
    let running = await jobs.adopt(jobFolder);
    if (!running) {
      files.remove(copies);
      files.write(join(copies, fileName(unit)), bytesOf(hash) ?? '');
      whyVoid();
      signal.throwIfAborted();
      running = await jobs.start({
        folder: jobFolder,
        argv: round.fitnessArgv(join(copies, fileName(unit))),
        cwd,
        credentials: false,
        timeoutMs: round.fitnessTimeoutMs,
      });
    }
    const job = await running.wait(signal);
    return { ...judgeReading(await readFitness({ job, junitPath: '' }), {}), job };
  }

  function wasScoredAsFrozen({ job }: TestRun, hash: string): boolean {
    const copies = join(job.stdoutPath, '..', 'candidate');
    const scored = files.list(copies).filter((name) => /^cand_\d\d\./.test(name) && name.endsWith(`.${extension}`));
    // A fitness command may move or delete its copy, but nothing may change it.
    return (
      bytesOf(hash) !== undefined && scored.every((name) => sha256(files.readBytes(join(copies, name)) ?? '') === hash)
    );
  }

  return {
    prompt: async () => round.prompt,
    async seat(_, unit) {
      const candidatePath = join(folder, fileName(unit));
      files.remove(candidatePath);
      return { cwd, candidatePath, outputFolder: folder };
    },
    async freeze(_, unit, answer) {
      const path = join(folder, fileName(unit));
      const size = files.size(path) ?? 0;
      if (size > LARGEST_CANDIDATE_BYTES)
        return failed('TOO_LARGE', `Its file has ${size} bytes, and the limit is 64 MiB.`);
      const bytes = (size > 0 && files.readBytes(path)) || Buffer.from(withoutEnclosingFence(answer.text));
      const text = new TextDecoder().decode(bytes);
      if (text.trim() === '') return failed('NO_OUTPUT', 'It wrote no file and gave no answer.');
      if (size === 0) {
        files.remove(path);
        files.write(path, bytes);
      }
      const lines = text.replace(/\n$/, '').split('\n');
      const placeholder = findPlaceholder(fileName(unit), lines);
      if (placeholder) return failed('PLACEHOLDER', placeholder);
      const candidate = sha256(bytes);
      const frozen = inMemory.get(candidate) ?? {
        bytes,
        stored: files.writeDurablyAside(frozenPath(candidate), bytes),
      };
      inMemory.set(candidate, frozen);
      await frozen.stored;
      return { entry: { candidate, lines: lines.length } };
    },
    async check(_, unit, hash, { signal }) {
      const run = await fairRuns(join(folder, 'checks', shortHash(hash)), 'fitness', (jobFolder) =>
        runFitness(jobFolder, unit, hash, signal),
      );
      const reason =
        whyVoid() ??
        (run.status !== 'GREEN' || wasScoredAsFrozen(run, hash)
          ? undefined
          : 'Its file was changed while it was being scored.');
      return reason
        ? { status: 'VOID', reason, tally: null }
        : { status: run.status, reason: run.reason, tally: run.tally };
    },
    async close(_, scored) {
      const roundVoid = whyVoid();
      const ranking = scored.map((result) => {
        const reason =
          isGreen(result) && (roundVoid ?? (!bytesOf(result.candidate ?? '') && 'Its frozen copy was changed.'));
        return reason ? { ...result, status: 'VOID' as const, reason, tally: null } : result;
      });
      const champion = bytesOf(ranking.find(isGreen)?.candidate ?? 'none');
      files.remove(round.championPath);
      if (champion) files.writeDurably(round.championPath, champion);
      return ranking;
    },
  };
}
