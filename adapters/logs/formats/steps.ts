import { errorOutcome } from '../../agents/outcomes.ts';
import { asObject, asText, type JsonObject } from '../../text/json.ts';

/** One thing that an agent did. `used` is any other tool, and `output` a line that is no event. */
export interface AgentStep {
  type:
    | 'said'
    | 'thought'
    | 'read'
    | 'searched'
    | 'ran'
    | 'edited'
    | 'used'
    | 'result'
    | 'error'
    | 'limit'
    | 'output'
    | 'answer';
  text: string;
}

/** Reads the events of one call, in order. Undefined for an object that is no event of its program. */
export type EventReader = (event: JsonObject) => AgentStep[] | undefined;

export const step = (type: AgentStep['type'], text: string): AgentStep[] => (text.trim() ? [{ type, text }] : []);

export const failure = (message: string): AgentStep[] =>
  step(errorOutcome(message, 0).status === 'limited' ? 'limit' : 'error', message);

export const objectsIn = (value: unknown): JsonObject[] => (Array.isArray(value) ? value.map(asObject) : []);

/** A text, or the texts in a list of blocks. */
export const textIn = (content: unknown): string =>
  asText(content) ||
  objectsIn(content)
    .map(({ text }) => asText(text))
    .filter(Boolean)
    .join('\n');

const TOOLS: [RegExp, AgentStep['type']][] = [
  [/^(bash|(run_)?shell(_command)?)$/i, 'ran'],
  [/^(read(_file)?|ls|list(_directory)?)$/i, 'read'],
  [/^(grep(_search)?|glob|find|search_file_content)$/i, 'searched'],
  [/^((multi|notebook)?edit|write(_file)?|replace|(apply_)?patch)$/i, 'edited'],
];
const PATHS = ['file_path', 'filePath', 'notebook_path', 'dir_path', 'path'];

const typeOf = (tool: string): AgentStep['type'] => TOOLS.find(([name]) => name.test(tool))?.[1] ?? 'used';

/** The programs name their tools and arguments differently, but not by much. */
export function toolCall(tool: string, given: unknown): AgentStep[] {
  const [type, input] = [typeOf(tool), asObject(given)];
  const path = PATHS.map((key) => asText(input[key])).find(Boolean);
  const words = type === 'searched' ? [input.pattern, path] : [type === 'ran' ? input.command : path];
  const subject = type === 'used' ? '' : words.map(asText).filter(Boolean).join(' in ');
  return step(type, subject || `${tool} ${JSON.stringify(input)}`);
}

/** A file's contents, or word that it was written, tell nothing about the agent. */
export function toolResult(tool: string, text: string, isError: boolean): AgentStep[] {
  if (isError) return step('error', text.trim() ? text : `${tool || 'The tool'} failed.`);
  return ['read', 'edited'].includes(typeOf(tool)) ? [] : step('result', text);
}
