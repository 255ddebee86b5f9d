import { resolve } from 'node:path';
import type { AgentCall, AgentOutcome } from '../../actors/ports/agents.ts';
import type { CommandLogin } from '../../actors/ports/jobs.ts';
import type { Usage } from '../../machines/round/usage.ts';
import { diskFiles } from '../disk/disk-files.ts';
import type { JsonObject } from '../text/json.ts';

export interface Invocation {
  flags: string[];
  env: Record<string, string>;
  stdinPath: string;
  /** Files that were written for the program to read. */
  files: string[];
  /** What a command needs in the sandbox. The known programs' logins are found there. */
  login?: CommandLogin;
}

/** What was asked, kept in the call's folder for whichever coordinator reads the result. */
export type Request = Partial<Pick<AgentCall, 'model' | 'schema'>>;

/** All that a finished call left. */
export interface Printed {
  stdout: string;
  stderr: string;
  finishedAt: number;
  request: Request;
}

/** What a program's events tell of a call. */
export interface Transcript {
  /** Missing when the events stop before the call's end. */
  outcome?: AgentOutcome;
  /** The exit code that goes with this outcome's answer, if not 0. */
  expectedExit?: number;
  /** The error that the program was retrying when its events stopped. */
  retrying?: AgentOutcome;
  tokens: number;
  contextTokens: number;
  usage?: Usage;
}

/** How one agent program is called and understood. */
export interface Dialect {
  invoke(call: AgentCall, env: NodeJS.ProcessEnv): Invocation;
  /** Undefined when none of the objects is an event of this program. */
  read(objects: JsonObject[], finishedAt: number, request?: Request): Transcript | undefined;
  /** In place of `read`, for a program whose output means something only as a whole, once it has exited. */
  readWhole?(printed: Printed): Transcript | undefined;
  /** Whether an event shows a turn under way, so that a result before it was not the last. */
  isAtWork(event: JsonObject): boolean;
}

export const spentOf = ({ input, cacheWrite, output }: Usage): number => input + cacheWrite + output;

/** Other lines are a wrapper's chatter. */
export const isEventLine = (line: string): boolean => line.startsWith('{"') || line.startsWith('{ "');

/** Such a call may reach any host, to show where its backend is, so it gets no tools. */
export const isConfinedProbe = ({ probe, confinement }: AgentCall): boolean =>
  confinement !== undefined && (probe === true || confinement.purpose === 'probe');

/** The `$schema` that zod names is a draft that `claude` does not know. */
export const schemaText = (schema: object): string => JSON.stringify({ ...schema, $schema: undefined });

/** Writes a file for the program into the call's folder. Returns its path. */
export function writeCallFile(folder: string, name: string, content: string | Buffer): string {
  const path = resolve(folder, name);
  diskFiles.write(path, content);
  return path;
}
