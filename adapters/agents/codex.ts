import { mkdir, writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { AgentCall } from '../../actors/ports/agents.ts';
import type { Dialect, Invocation, Transcript } from './dialect.ts';
import { asObject, asText, type JsonObject, schemaText, sumOf } from './json.ts';
import { answerOutcome, errorOutcome } from './outcomes.ts';

const FEATURES_OFF = ['unbounded_connection_retries', 'multi_agent', 'multi_agent_v2', 'hooks', 'apps', 'plugins'];

/** `codex exec`. */
export const codex: Dialect = { login: 'codex', invoke, read: readEvents };

async function invoke(call: AgentCall): Promise<Invocation> {
  const files = call.schema ? [await writeSchema(call.folder, call.schema)] : [];
  const flags = [
    ...['exec', '--json', '-m', call.model],
    ...(call.effort ? ['-c', `model_reasoning_effort=${call.effort}`] : []),
    // Inside our sandbox its own is not needed.
    ...['--sandbox', call.confinement ? 'danger-full-access' : 'workspace-write'],
    ...['--skip-git-repo-check', '--ephemeral'],
    ...FEATURES_OFF.flatMap((feature) => ['-c', `features.${feature}=false`]),
    ...(call.outputFolder ? ['--add-dir', call.outputFolder] : []),
    ...files.flatMap((file) => ['--output-schema', file]),
    '-',
  ];
  return { flags, env: {}, files };
}

async function writeSchema(folder: string, schema: object): Promise<string> {
  const path = resolve(folder, 'schema.json');
  await mkdir(folder, { recursive: true });
  await writeFile(path, schemaText(schema));
  return path;
}

function readEvents(objects: JsonObject[], finishedAt: number): Transcript | undefined {
  const events = objects.filter((object) => /^(?:(?:thread|turn|item)\.|error$)/.test(asText(object.type)));
  const last = events.at(-1);
  if (!last) return undefined;
  const end = events.findLast((event) => event.type === 'turn.completed' || event.type === 'turn.failed');
  const answer = events.map((event) => asObject(event.item)).findLast((item) => item.type === 'agent_message');
  // Its input count includes what was read from the cache.
  const tokens = Math.max(
    0,
    sumOf(end?.usage, ['input_tokens', 'output_tokens']) - sumOf(end?.usage, ['cached_input_tokens']),
  );
  const transcript = { tokens, contextTokens: tokens };
  if (end?.type === 'turn.completed')
    return { ...transcript, outcome: answerOutcome(asText(answer?.text), finishedAt) };
  if (end) return { ...transcript, outcome: errorOutcome(asText(asObject(end.error).message), finishedAt) };
  return last.type === 'error'
    ? { ...transcript, retrying: errorOutcome(asText(last.message), finishedAt) }
    : transcript;
}
