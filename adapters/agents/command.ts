import type { CommandProgram } from '../../machines/round/programs.ts';
import { invokeCommand } from './command-invocation.ts';
import { readOutput } from './command-output.ts';
import type { Dialect } from './dialect.ts';

/** Any command that takes a prompt on standard input. It has answered when it exits. */
export const commandDialect = (program: CommandProgram): Dialect => ({
  invoke: (call, env) => invokeCommand(program, call, env),
  read: () => undefined,
  readWhole: (printed) => readOutput(program, printed),
  isAtWork: () => false,
});
