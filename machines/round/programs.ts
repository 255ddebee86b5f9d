import * as z from 'zod';

const word = z
  .string()
  .refine((text) => !text.includes('\0'), 'cannot hold a NUL character')
  .refine(
    (text) => !/(?<!\$)\{prompt\w*\}/.test(text),
    'cannot hold {prompt}. The prompt comes on standard input: name /dev/stdin where a file is wanted',
  );
const variable = z.string().regex(/^[A-Za-z_]\w*$/, 'must be the name of a variable');
const fileName = z
  .string()
  .regex(/^\.?\w[\w.-]*(\/\.?\w[\w.-]*)*$/, 'must be a relative path of letters, digits, dots and dashes');
const host = z.string().regex(/^(?!localhost$|open$)(\*\.)?[\w.-]+(:\d{1,5})?$/, 'must be a host, or localhost:PORT');
const selector = z
  .string()
  .regex(/^([\w.-]+=\S+ +)*[\w.-]+$/, 'must be a dotted path, after any conditions, such as "type=text part.text"');

/** Any program that takes a prompt and edits files. `docs/agent-programs.md` explains the keys. */
export const commandProgramSchema = z.strictObject({
  command: z.array(word).refine(([name]) => name?.trim(), 'names no program. Give its name or its path first'),
  judgeArgs: z.array(word).optional(),
  env: z.record(variable, z.union([word, z.number(), z.boolean()])).optional(),
  passEnv: z.array(variable).optional(),
  files: z.record(fileName, z.union([z.string(), z.record(z.string(), z.unknown())])).optional(),
  readable: z.array(z.string().min(1)).optional(),
  network: z.array(host).optional(),
  answer: selector.optional(),
  tokens: z
    .strictObject({ input: selector, output: selector, cacheRead: selector, cacheWrite: selector })
    .partial({ cacheRead: true, cacheWrite: true })
    .optional(),
});

export type CommandProgram = z.output<typeof commandProgramSchema>;

/** What reaches a seat's model. */
export type SeatProgram = 'claude' | 'claudex' | 'codex' | CommandProgram;
