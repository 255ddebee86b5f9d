import * as z from 'zod';

/** Any program that takes a prompt and edits files. */
export const commandProgramSchema = z.strictObject({ command: z.array(z.string()).min(1) });

export type CommandProgram = z.output<typeof commandProgramSchema>;

/** What reaches a seat's model. */
export type SeatProgram = 'claude' | 'claudex' | 'codex' | CommandProgram;
