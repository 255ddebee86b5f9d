import * as z from 'zod';
import { commandProgramSchema, type SeatProgram } from '../../machines/round/programs.ts';

const NAMED = ['claude', 'codex', 'claudex'] as const;
const SHELL_SYNTAX = /["'\\$`|&;<>()*]/;
const AS_LIST = 'Write a command as a list of its words, such as [my-agent, --yes]';

/** A program's name, or a command: as a line, as a list of words, or as a map with its other keys. */
export const programSchema = z.unknown().transform((given, context): SeatProgram => {
  const named = NAMED.find((name) => typeof given === 'string' && name === given.trim().toLowerCase());
  if (named) return named;
  const program = (given?.constructor === Object ? given : { command: given }) as Record<string, unknown>;
  const fault = faultIn(given, [program.command, program.judgeArgs]);
  const judgeArgs = wordsOf(program.judgeArgs);
  const { data, error } = commandProgramSchema.safeParse(
    { ...program, command: wordsOf(program.command), ...(judgeArgs !== undefined && { judgeArgs }) },
    { reportInput: true },
  );
  if (fault) context.addIssue(`${fault}. ${AS_LIST}`);
  else context.issues.push(...((error?.issues ?? []) as typeof context.issues));
  return data ?? z.NEVER;
});

function faultIn(given: unknown, lines: unknown[]): string | undefined {
  if (lines.some((line) => typeof line === 'string' && SHELL_SYNTAX.test(line))) return 'is not run by a shell';
  // A lone word is more often a misspelt name than a command that needs no flag.
  const isCommand = typeof given === 'string' ? /[\s/]|\.\w/.test(given.trim()) : given instanceof Object;
  return isCommand ? undefined : 'is not claude, codex or claudex';
}

function wordsOf(command: unknown): unknown {
  if (typeof command === 'string') return command.trim().split(/\s+/);
  return Array.isArray(command) ? command.map(asWord) : command;
}

/** Without quotes, YAML reads `10` as a number and `{model}` as a map. */
function asWord(word: unknown): unknown {
  if (Number.isSafeInteger(word) || typeof word === 'boolean') return String(word);
  const [only, ...others] = word?.constructor === Object ? Object.entries(word) : [];
  return only?.[1] === null && others.length === 0 ? `{${only[0]}}` : word;
}
