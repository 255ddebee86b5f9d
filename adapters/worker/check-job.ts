import { dirname, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Job, Jobs, Purpose, RunningJob } from '../../actors/ports/jobs.ts';
import type { Check } from '../../actors/ports/worker.ts';
import { lastLines } from '../../actors/prompts/markdown.ts';
import { servicesIn } from '../../machines/commander/destinations.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { prepareReportFolder, reportingStep } from '../fitness/reporting-step.ts';
import { withoutWorkspacePaths } from '../fitness/workspace-paths.ts';
import { untilFree } from '../sandbox/network/services.ts';
import type { Workspace } from '../workspaces/workspaces.ts';
import { siteOf } from './site.ts';
import type { Workplace } from './workplace.ts';

const OUTPUT_BYTES = 16_000;

export const junitPathIn = (folder: string): string => join(folder, 'reports/junit.xml');

export function checkJob(
  { confine }: Workplace,
  purpose: Purpose,
  { command, timeoutMs, isReproducer }: Check,
  folder: string,
  workspace: Workspace,
): Job {
  const { cwd, provided } = siteOf(workspace);
  return {
    folder,
    // In a model's script, a step that fails on the way reproduces nothing.
    ...(isReproducer
      ? { argv: ['sh', '-c', command], env: { CAMPAIGN_JUNIT_PATH: junitPathIn(folder) } }
      : reportingStep(command, cwd, junitPathIn(folder))),
    cwd,
    credentials: false,
    timeoutMs,
    confinement: confine(purpose, [workspace.path, dirname(junitPathIn(folder))], workspace.readable, provided),
  };
}

/** Waits for shared services here, where that does not count against the job's time. */
export async function startInTurn(jobs: Jobs, job: Job, signal: AbortSignal): Promise<RunningJob> {
  prepareReportFolder(dirname(junitPathIn(job.folder)));
  await untilFree(servicesIn(job.confinement?.network), signal);
  signal.throwIfAborted();
  return jobs.start(job);
}

/** What a command printed, without colours and with paths from the repository's root. */
export const readable = (output: string): string => withoutWorkspacePaths(stripVTControlCharacters(output));

/** One byte more is read, to tell whether the first line is whole. */
export const endOfLog = (path: string): string =>
  readable(lastLines(diskFiles.tail(path, OUTPUT_BYTES + 1), OUTPUT_BYTES));
