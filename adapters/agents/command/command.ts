import type { CommandProgram } from '../../../machines/round/programs.ts';
import type { Dialect } from '../dialect.ts';
import { invokeCommand } from './invocation.ts';
import { readOutput } from './output.ts';

/** Any command that takes a prompt on standard input. It has answered when it exits. */
export const commandDialect = (program: CommandProgram): Dialect => ({
  invoke: (call, env) => invokeCommand(program, call, env),
  read: () => undefined,
  readWhole: (printed) => readOutput(program, printed),
  isAtWork: () => false,
});
