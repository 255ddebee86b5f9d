import type { Job } from '../../actors/ports/jobs.ts';

const MODEL_CREDENTIALS =
  /^(ANTHROPIC_|OPENAI_|AZURE_OPENAI_|CLAUDE_|CLAUDEX_|CODEX_|OPENROUTER_|AWS_BEARER_TOKEN_BEDROCK$|GEMINI_API_KEY$)/;

// What `git rev-parse --local-env-vars` lists, less the variables that only carry settings.
const GIT_LOCATIONS =
  /^GIT_(DIR|WORK_TREE|IMPLICIT_WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|CONFIG|GRAFT_FILE|SHALLOW_FILE|NO_REPLACE_OBJECTS|REPLACE_REF_BASE|PREFIX|INTERNAL_SUPER_PREFIX|NAMESPACE|QUARANTINE_PATH)$/;

// These describe the test or the job that the coordinator itself runs in.
const OUTER_CONTEXT =
  /^(NODE_TEST_CONTEXT|CAMPAIGN_(UNIT|ROUND|PHASE|LINEAGE|GENERATION|CANDIDATE_PATH|WARNING_PATH|JUNIT_PATH))$/;

export function jobEnvironment(inherited: NodeJS.ProcessEnv, job: Job): NodeJS.ProcessEnv {
  const withheld = [GIT_LOCATIONS, OUTER_CONTEXT, ...(job.credentials ? [] : [MODEL_CREDENTIALS])];
  const kept = Object.entries(inherited).filter(([name]) => !withheld.some((pattern) => pattern.test(name)));
  return { ...Object.fromEntries(kept), ...job.env };
}
