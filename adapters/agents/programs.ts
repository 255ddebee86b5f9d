import { homedir } from 'node:os';
import { join } from 'node:path';
import type { UnitsProgram } from '../../machines/commander/choices.ts';
import type { SeatProgram } from '../../machines/round/programs.ts';
import { findProgram } from '../processes/find-program.ts';

export type ProgramName = 'claude' | UnitsProgram;

export const MOST_PROMPT_BYTES: Record<ProgramName, number> = {
  claude: 2 * 2 ** 20,
  claudex: 2 * 2 ** 20,
  codex: 2 ** 20,
};

export interface Program {
  /** What the user named, or the default. */
  name: string;
  /** The variable that names it. A command has none. */
  variable?: string;
  /** Undefined when it is missing or not executable. */
  path: string | undefined;
}

/** Relative paths are taken from `cwd`, the coordinator's folder, since the program will run in a workspace. */
export function locateProgram(program: SeatProgram, env: NodeJS.ProcessEnv, cwd: string): Program {
  if (typeof program === 'object') {
    const [name = ''] = program.command;
    return { name, path: findProgram(name, env.PATH, cwd) };
  }
  const variable = program.toUpperCase();
  const named = env[variable];
  const name = named || program;
  const usual = program === 'claudex' && !named ? [join(env.HOME || homedir(), '.local/bin/claudex')] : [];
  const path = [name, ...usual].map((choice) => findProgram(choice, env.PATH, cwd)).find(Boolean);
  return { name, variable, path };
}
