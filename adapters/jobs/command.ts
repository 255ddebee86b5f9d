import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Confinement, Job } from '../../actors/ports/jobs.ts';
import { CampaignError } from '../../machines/errors.ts';
import type { ProcessSpec } from '../processes/process-spec.ts';
import { accountHome } from '../sandbox/parts/paths.ts';
import type { Subject } from '../sandbox/parts/provision.ts';

const MODEL_CREDENTIALS =
  /^(ANTHROPIC_|OPENAI_|AZURE_OPENAI_|CLAUDE_|CLAUDEX_|CODEX_|OPENROUTER_|AWS_BEARER_TOKEN_BEDROCK$|GEMINI_API_KEY$)/;

// What `git rev-parse --local-env-vars` lists, less the variables that only carry settings.
const GIT_LOCATIONS =
  /^GIT_(DIR|WORK_TREE|IMPLICIT_WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|CONFIG|GRAFT_FILE|SHALLOW_FILE|NO_REPLACE_OBJECTS|REPLACE_REF_BASE|PREFIX|INTERNAL_SUPER_PREFIX|NAMESPACE|QUARANTINE_PATH)$/;

// These describe the test or the job that the coordinator itself runs in.
const OUTER_CONTEXT =
  /^(NODE_TEST_CONTEXT|CAMPAIGN_(UNIT|ROUND|PHASE|LINEAGE|GENERATION|CANDIDATE_PATH|WARNING_PATH|JUNIT_PATH))$/;

export function commandOf(job: Job, inherited: NodeJS.ProcessEnv): ProcessSpec {
  const withheld = [GIT_LOCATIONS, OUTER_CONTEXT, ...(job.credentials ? [] : [MODEL_CREDENTIALS])];
  const kept = Object.entries(inherited).filter(
    ([name]) => !job.withheld?.includes(name) && !withheld.some((pattern) => pattern.test(name)),
  );
  if (!job.argv[0]) throw new CampaignError('BAD_INPUT', `The job in ${job.folder} names no program to run.`);
  return {
    argv: job.argv,
    cwd: existingPath(job.cwd),
    stdinPath: job.stdinPath && existingPath(job.stdinPath),
    env: { PATH: '/usr/local/bin:/usr/bin:/bin', ...Object.fromEntries(kept), ...job.env },
  };
}

function existingPath(path: string): string {
  if (existsSync(path)) return resolve(path);
  throw new CampaignError('INFRASTRUCTURE_FAILED', `A job cannot start, because ${path} does not exist.`);
}

/** What the sandbox needs to know of a job. */
export function subjectOf(job: Job, confinement: Confinement, inherited: NodeJS.ProcessEnv): Subject {
  const { workspace } = confinement;
  const command = commandOf({ ...job, cwd: workspace?.folder ?? job.cwd }, inherited);
  const home = command.env.HOME || accountHome() || '/';
  return { folder: job.folder, command, confinement, inherited, home, shownAt: workspace && job.cwd };
}
