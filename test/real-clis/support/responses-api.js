import { textOf } from './replies.js';

const toolNames = (tools = []) =>
  tools.flatMap((tool) => (tool.tools ? toolNames(tool.tools) : (tool.name ?? tool.type)));
const isReply = (item) => item.role === 'assistant' || item.type?.endsWith('_call');

/** The wire format that `codex` speaks. */
export const responsesApi = {
  path: '/responses',

  read: ({ input, tools, text, reasoning }) => ({
    program: 'codex',
    effort: reasoning?.effort,
    prompt: textOf(input.findLast((item) => item.role === 'user').content),
    schema: text?.format?.schema,
    tools: [...toolNames(tools), ...input.flatMap((item) => toolNames(item.tools))],
    turn: input.filter(isReply).length,
    results: input.filter((item) => item.type?.endsWith('_call_output')).map((item) => textOf(item.output)),
  }),

  refuse({ text }) {
    const message = text?.format?.strict && looseIn(text.format.schema);
    return message ? { status: 400, error: { code: 'invalid_json_schema', message } } : undefined;
  },

  write(reply, _request, id) {
    const usage = {
      input_tokens: 1100,
      input_tokens_details: { cached_tokens: 1000 },
      output_tokens: 10,
      total_tokens: 1110,
    };
    return [
      { type: 'response.created', response: { id: `resp_${id}` } },
      { type: 'response.output_item.done', item: outputItem(reply, id) },
      { type: 'response.completed', response: { id: `resp_${id}`, usage } },
    ];
  },
};

/** What strict mode does not take. */
function looseIn(schema) {
  const { type, properties = {}, required = [], additionalProperties, items = [], anyOf = [] } = schema;
  const unsupported = ['oneOf', 'allOf', 'not', 'default', 'propertyNames'].some((key) => key in schema);
  const isOpen =
    type === 'object' && (additionalProperties !== false || `${required}` !== `${Object.keys(properties)}`);
  if (unsupported || isOpen || (!type && anyOf.length === 0)) return `Invalid schema: ${JSON.stringify(schema)}`;
  return [...Object.values(properties), items, anyOf].flat().map(looseIn).find(Boolean);
}

function outputItem(reply, id) {
  const call =
    'run' in reply ? { tool: 'exec_command', input: { cmd: reply.run, login: false, yield_time_ms: 30_000 } } : reply;
  if (typeof call.input === 'string')
    return { type: 'custom_tool_call', call_id: `call_${id}`, name: call.tool, input: call.input };
  if ('tool' in call)
    return { type: 'function_call', call_id: `call_${id}`, name: call.tool, arguments: JSON.stringify(call.input) };
  const text = 'answer' in reply ? JSON.stringify(reply.answer) : reply.say;
  return { type: 'message', role: 'assistant', id: `msg_${id}`, content: [{ type: 'output_text', text }] };
}
