import type { AgentCall } from '../../actors/ports/agents.ts';
import type { Usage } from '../../machines/round/usage.ts';
import { asObject, asText, type JsonObject, sumOf } from '../text/json.ts';
import { judgeSettings } from './codex-judge.ts';
import {
  type Dialect,
  type Invocation,
  isConfinedProbe,
  schemaText,
  spentOf,
  type Transcript,
  writeCallFile,
} from './dialect.ts';
import { answerOutcome, errorOutcome } from './outcomes.ts';
import { strictSchema } from './strict-schema.ts';

const SETTINGS = [
  // Sol is offered sub-agents whatever the feature flags say.
  'agents.enabled=false',
  'approval_policy="never"',
  'sandbox_workspace_write.network_access=true',
  'features.unbounded_connection_retries=false',
  'features.hooks=false',
  'features.apps=false',
  'features.plugins=false',
  'features.memories=false',
];

/** No setting removes `exec`, a JavaScript shell around the other tools, so it is left with none to call. */
const NO_TOOLS = [
  'web_search="disabled"',
  'tools.update_plan.enabled=false',
  'tools.experimental_request_user_input.enabled=false',
  'features.code_mode.excluded_tool_namespaces=["functions"]',
  ...['shell_tool', 'unified_exec', 'code_mode_host', 'view_image', 'image_generation', 'goals', 'sleep_tool'].map(
    (name) => `features.${name}=false`,
  ),
];

/** `codex exec`. */
export const codex: Dialect = {
  invoke,
  read: readEvents,
  isAtWork: ({ type }) => type === 'thread.started' || type === 'turn.started' || type === 'item.started',
};

function invoke(call: AgentCall, env: NodeJS.ProcessEnv): Invocation {
  const schema = call.schema && schemaText(strictSchema(call.schema));
  const files = schema ? [writeCallFile(call.folder, 'output-schema.json', schema)] : [];
  const isJudge = call.role === 'judge';
  const settings = [
    ...(call.effort ? [`model_reasoning_effort=${call.effort}`] : []),
    ...SETTINGS,
    ...(isJudge ? judgeSettings(call, env) : []),
    ...(isConfinedProbe(call) ? NO_TOOLS : []),
    // In a folder that the user once trusted, the repository's own MCP servers would start.
    `projects={${JSON.stringify(call.cwd)}={trust_level="untrusted"}}`,
  ];
  const flags = [
    ...['exec', '--json', '-m', call.model],
    ...settings.flatMap((setting) => ['-c', setting]),
    ...['--sandbox', sandboxOf(call)],
    ...['--skip-git-repo-check', '--ephemeral'],
    // A rule of the user's may let a command run outside its sandbox.
    ...(isJudge && !call.confinement ? ['--ignore-rules'] : []),
    ...(call.outputFolder ? ['--add-dir', call.outputFolder] : []),
    ...files.flatMap((file) => ['--output-schema', file]),
    '-',
  ];
  return { flags, env: {}, stdinPath: call.promptPath, files };
}

/**
 * Inside our sandbox its own is not needed, and for root cannot start any command. It still refuses a probe the patch
 * tool that some models always get.
 */
function sandboxOf(call: AgentCall): string {
  if (isConfinedProbe(call)) return 'read-only';
  if (call.confinement) return 'danger-full-access';
  return call.role === 'judge' ? 'read-only' : 'workspace-write';
}

function readEvents(objects: JsonObject[], finishedAt: number): Transcript | undefined {
  const events = objects.filter((object) => /^(?:(?:thread|turn|item)\.|error$)/.test(asText(object.type)));
  const last = events.at(-1);
  if (!last) return undefined;
  const end = events.findLast((event) => event.type === 'turn.completed' || event.type === 'turn.failed');
  const answer = events.map((event) => asObject(event.item)).findLast((item) => item.type === 'agent_message');
  const usage = end?.usage ? usageOf(end.usage) : undefined;
  const tokens = usage ? spentOf(usage) : 0;
  const transcript = { tokens, contextTokens: tokens, usage };
  if (end?.type === 'turn.completed')
    return { ...transcript, outcome: answerOutcome(asText(answer?.text), finishedAt) };
  if (end) return { ...transcript, outcome: errorOutcome(asText(asObject(end.error).message), finishedAt) };
  return last.type === 'error'
    ? { ...transcript, retrying: errorOutcome(asText(last.message), finishedAt) }
    : transcript;
}

/** Its input count includes what went through the cache. */
function usageOf(counts: unknown): Usage {
  const count = (key: string): number => sumOf(counts, [key]);
  const [cacheRead, cacheWrite] = [count('cached_input_tokens'), count('cache_write_input_tokens')];
  const input = Math.max(0, count('input_tokens') - cacheRead - cacheWrite);
  return { input, cacheRead, cacheWrite, output: count('output_tokens') };
}
