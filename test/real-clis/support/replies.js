export const textOf = (content) =>
  typeof content === 'string' ? content : content.map((part) => part.text ?? '').join('');

/** A command is given the schema at the end of its prompt. */
export const schemaIn = (prompt) => JSON.parse(/```json\n(.*)\n```\s*$/.exec(prompt)?.[1] ?? 'null') ?? undefined;

/** What a model says where no schema binds it: its answer is fenced, with talk around it. */
export const wordsOf = (reply) =>
  'answer' in reply
    ? `Here it is {as asked}:\n\`\`\`json\n${JSON.stringify(reply.answer, null, 1)}\n\`\`\`\nDone.`
    : reply.say;
