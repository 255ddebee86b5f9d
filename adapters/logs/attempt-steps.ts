import { join } from 'node:path';
import { isEventLine } from '../agents/dialect.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { orUndefined } from '../errors/or-undefined.ts';
import { FILES, type JobRecord, reread } from '../jobs/record.ts';
import { isAtWork } from './agent-summary.ts';
import { changesIn } from './changes.ts';
import { type AgentStep, step } from './formats/steps.ts';
import { openGrowingFile } from './growing-file.ts';
import { createStepReader, readable } from './step-reader.ts';

const STDERR_BYTES = 4000;

export interface Following {
  /** Goes on until the agent has ended. */
  follow?: boolean;
  signal?: AbortSignal;
}

/** The steps of one job. It needs no coordinator, since a job writes its own output. */
export async function* stepsOfJob(job: JobRecord, { follow, signal }: Following): AsyncGenerator<AgentStep> {
  const output = orUndefined(() => openGrowingFile(join(job.folder, FILES.stdout)), ['ENOENT']);
  if (!output) return;
  const stepsOf = createStepReader();
  let isOver = false;
  try {
    for await (const _ of changesIn(job.folder, signal)) {
      // Asked first, so that all of its output is there to read.
      isOver = !isAtWork(job);
      for (const line of output.newLines()) {
        signal?.throwIfAborted();
        yield* stepsOf(line);
      }
      if (isOver || !follow) break;
    }
    const rest = output.rest();
    const mayBeEvent = isEventLine(rest) || rest.length < '{ "'.length;
    if (rest && (isOver || !mayBeEvent)) yield* stepsOf(rest);
  } finally {
    output.close();
  }
  const { reason, exitCode } = reread(job).ending ?? {};
  if (isOver && reason === 'exited' && exitCode !== 0) {
    const said = diskFiles.tail(join(job.folder, FILES.stderr), STDERR_BYTES);
    yield* step('error', `The program exited with ${exitCode}.\n${said}`).map(readable);
  }
}
