const ANSWER_TOOL = 'StructuredOutput';

const blocksOf = (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []));
const textsOf = (content) => blocksOf(content).flatMap((block) => block.text ?? []);

/** The wire format that `claude` speaks. */
export const messagesApi = {
  path: '/v1/messages',

  read: ({ messages, tools = [], output_config }) => ({
    program: 'claude',
    effort: output_config?.effort,
    prompt: textsOf(messages[0].content).findLast((text) => !text.startsWith('<system-reminder>')),
    schema: tools.find((tool) => tool.name === ANSWER_TOOL)?.input_schema,
    tools: tools.map((tool) => tool.name),
    turn: messages.filter((message) => message.role === 'assistant').length,
    results: messages
      .flatMap((message) => blocksOf(message.content))
      .filter((block) => block.type === 'tool_result')
      .map((block) => textsOf(block.content).join('\n')),
  }),

  write(reply, { model }, id) {
    const call = toolCall(reply);
    const [block, delta] = call
      ? [
          { type: 'tool_use', id: `toolu_${id}`, name: call.tool, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(call.input) },
        ]
      : [
          { type: 'text', text: '' },
          { type: 'text_delta', text: reply.say },
        ];
    const usage = { input_tokens: 100, cache_read_input_tokens: 1000, output_tokens: 10 };
    return [
      {
        type: 'message_start',
        message: { id: `msg_${id}`, type: 'message', role: 'assistant', model, content: [], usage },
      },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ];
  },
};

function toolCall(reply) {
  if ('answer' in reply) return { tool: ANSWER_TOOL, input: reply.answer };
  if ('run' in reply) return { tool: 'Bash', input: { command: reply.run } };
  return 'tool' in reply ? reply : undefined;
}
