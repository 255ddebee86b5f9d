import { textOf, wordsOf } from './replies.js';

/** The wire format of OpenAI-compatible servers, which `pi` speaks. */
export const chatApi = {
  path: '/chat/completions',

  read: ({ messages, tools = [], reasoning_effort }) => ({
    program: 'pi',
    effort: reasoning_effort,
    prompt: textOf(messages.find((message) => message.role === 'user').content),
    tools: tools.map((tool) => tool.function.name),
    turn: messages.filter((message) => message.role === 'assistant').length,
    results: messages.filter((message) => message.role === 'tool').map((message) => textOf(message.content)),
  }),

  write(reply, _request, id) {
    const call = 'run' in reply ? { tool: 'bash', input: { command: reply.run } } : reply;
    const called = { name: call.tool, arguments: JSON.stringify(call.input) };
    const delta = call.tool
      ? { tool_calls: [{ index: 0, id: `call_${id}`, type: 'function', function: called }] }
      : { content: wordsOf(reply) };
    const usage = { prompt_tokens: 1100, prompt_tokens_details: { cached_tokens: 1000 }, completion_tokens: 10 };
    return [
      { id: `chat_${id}`, choices: [{ index: 0, delta, finish_reason: call.tool ? 'tool_calls' : 'stop' }], usage },
    ];
  },
};
