import { wordsOf } from './replies.js';

/** The wire format that `gemini` speaks. */
export const geminiApi = {
  path: ':streamGenerateContent',

  read: ({ contents, tools = [] }, url) => ({
    program: 'gemini',
    model: /models\/([^:]+)/.exec(url)[1],
    prompt: contents.flatMap(({ parts }) => parts).find(({ text }) => text && !text.startsWith('<session_context>'))
      .text,
    tools: tools.flatMap((tool) => tool.functionDeclarations.map(({ name }) => name)),
    turn: contents.filter(({ role }) => role === 'model').length,
    results: contents
      .flatMap(({ parts }) => parts.flatMap((part) => part.functionResponse ?? []))
      .map(({ response }) => JSON.stringify(response)),
  }),

  write(reply) {
    const call = 'run' in reply ? { tool: 'run_shell_command', input: { command: reply.run } } : reply;
    const chunk = (part, end) => ({ candidates: [{ content: { role: 'model', parts: [part] }, ...end }] });
    const usageMetadata = {
      promptTokenCount: 1100,
      cachedContentTokenCount: 1000,
      candidatesTokenCount: 10,
      totalTokenCount: 1110,
    };
    const last = (part) => ({ ...chunk(part, { finishReason: 'STOP' }), usageMetadata });
    if (call.tool) return [last({ functionCall: { name: call.tool, args: call.input } })];
    const words = wordsOf(reply);
    const middle = words.length >> 1;
    return [chunk({ text: words.slice(0, middle) }), last({ text: words.slice(middle) })];
  },
};
